package io.holdfast;

import io.holdfast.internal.util.Text;
import io.holdfast.internal.util.ThisProcess;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One acquisition of a client of this JVM, as it was at one moment. Immutable. Later releases may add properties. */
public final class HoldInfo {
    private final String name;
    private final long token;
    private final Duration age;
    private final Thread thread;
    private final boolean threadOwned;
    private final @Nullable String traceId;
    private final boolean openEnded;

    /** For tests of listeners. */
    public HoldInfo(String name, long token, Duration age, Thread thread, boolean threadOwned) {
        this(name, token, age, thread, threadOwned, null, false);
    }

    /** For the client. */
    public HoldInfo(
            String name,
            long token,
            Duration age,
            Thread thread,
            boolean threadOwned,
            @Nullable String traceId,
            boolean openEnded) {
        this.traceId = traceId;
        this.openEnded = openEnded;
        this.name = name;
        this.token = token;
        this.age = age;
        this.thread = thread;
        this.threadOwned = threadOwned;
    }

    /** The lock's name, as its handle gives it. */
    public String name() {
        return name;
    }

    public long token() {
        return token;
    }

    /** The time since this caller got the lock. Re-entry does not start it again. */
    public Duration age() {
        return age;
    }

    /** This process, as {@link LockInfo#holder()} shows it to others: {@code pid@host}. */
    public String holder() {
        return ThisProcess.NAME;
    }

    /**
     * The thread that asked for the lock. Unless it {@linkplain #isThreadOwned owns} the lock, it may be doing other
     * work by now, or have ended.
     */
    public Thread thread() {
        return thread;
    }

    /** False if the acquisition belongs to its handle: it was asynchronous, or not reentrant. */
    public boolean isThreadOwned() {
        return threadOwned;
    }

    /** The {@linkplain LockClient.Builder#traceIds trace} in which the lock was asked for. */
    public Optional<String> traceId() {
        return Optional.ofNullable(traceId);
    }

    /**
     * Whether it is meant to last, as a leader's is, so that its age is no sign of trouble. Its {@linkplain
     * LockOptions#withLongHoldThreshold threshold} is then the duration of {@code ChronoUnit.FOREVER}.
     */
    public boolean isOpenEnded() {
        return openEnded;
    }

    @Override
    public String toString() {
        return "HoldInfo[" + Text.quote(name) + ", token=" + token + ", age=" + age + ", thread="
                + Text.quote(thread.getName()) + ", threadOwned=" + threadOwned + "]";
    }
}
