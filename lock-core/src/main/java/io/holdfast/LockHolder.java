package io.holdfast;

import io.holdfast.internal.util.Text;
import java.io.Serializable;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The holder that kept a call waiting until its timeout. Immutable. Later releases may add properties. */
public final class LockHolder implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String process;
    private final long token;
    private final Duration age;
    private final @Nullable String thread;
    private final @Nullable String traceId;

    /** For backends. */
    public LockHolder(String process, long token, Duration age, @Nullable String thread, @Nullable String traceId) {
        this.process = process;
        this.token = token;
        this.age = age;
        this.thread = thread;
        this.traceId = traceId;
    }

    /** As {@link LockInfo#holder()}: {@code pid@host}, or the hash field of a holder that is not a Holdfast client. */
    public String process() {
        return process;
    }

    /** As {@link LockInfo#token()}: 0 if the holder is not a Holdfast client. */
    public long token() {
        return token;
    }

    /** For how long it had held the lock, to within a second, or zero if unknown. */
    public Duration age() {
        return age;
    }

    /** As {@link LockInfo#thread()}. */
    public Optional<String> thread() {
        return Optional.ofNullable(thread);
    }

    /** As {@link LockInfo#traceId()}. */
    public Optional<String> traceId() {
        return Optional.ofNullable(traceId);
    }

    /** One line for people, which is safe to log. */
    @Override
    public String toString() {
        if (token == 0) {
            return Text.quote(process) + ", which is not a Holdfast client";
        }
        return "process " + Text.quote(process)
                + (thread == null ? "" : ", thread " + Text.quote(thread))
                + (traceId == null ? "" : ", trace " + Text.quote(traceId))
                + ", with token " + token + " for " + age.toMillis() + " ms";
    }
}
