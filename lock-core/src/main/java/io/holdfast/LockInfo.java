package io.holdfast;

import io.holdfast.internal.util.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What Redis knows of a held lock. Of several holders, it describes the one with the lowest token. Immutable. Later
 * releases may add properties.
 */
public final class LockInfo {
    private final String name;
    private final long token;
    private final String holder;
    private final Duration age;
    private final Duration remaining;
    private final int waiters;
    private final LockMode mode;
    private final int holders;
    private final int permits;
    private final @Nullable String thread;
    private final @Nullable String traceId;

    /** For backends that do not know the holder's thread. */
    public LockInfo(
            String name,
            long token,
            String holder,
            Duration age,
            Duration remaining,
            int waiters,
            LockMode mode,
            int holders) {
        this(name, new LockHolder(holder, token, age, null, null), remaining, waiters, mode, holders);
    }

    /** For backends. */
    public LockInfo(String name, LockHolder holder, Duration remaining, int waiters, LockMode mode, int holders) {
        this(name, holder, remaining, waiters, mode, holders, 0);
    }

    private LockInfo(
            String name, LockHolder holder, Duration remaining, int waiters, LockMode mode, int holders, int permits) {
        this.name = name;
        this.token = holder.token();
        this.holder = holder.process();
        this.thread = holder.thread().orElse(null);
        this.traceId = holder.traceId().orElse(null);
        this.age = holder.age();
        this.remaining = remaining;
        this.waiters = waiters;
        this.mode = mode;
        this.holders = holders;
        this.permits = permits;
    }

    /** For backends: a copy with the number of permits. */
    public LockInfo withPermits(int count) {
        return new LockInfo(
                name, new LockHolder(holder, token, age, thread, traceId), remaining, waiters, mode, holders, count);
    }

    /** The name, without the key prefix. */
    public String name() {
        return name;
    }

    /**
     * The holder's fencing token, or 0 if the holder is not a Holdfast client. While the lock passes between the
     * threads of one client this can be an earlier token than the holder's own, for about 50 ms at most.
     */
    public long token() {
        return token;
    }

    /** {@code pid@host}, or the hash field of a holder that is not a Holdfast client. */
    public String holder() {
        return holder;
    }

    /**
     * The name of the thread that asked for the lock, cut to 100 characters, or {@code #} and its id if it has no name. Redis is told once
     * a hold has lasted a second, so it is empty before that.
     */
    public Optional<String> thread() {
        return Optional.ofNullable(thread);
    }

    /** The {@linkplain LockClient.Builder#traceIds trace} in which the lock was asked for. It comes with the {@link #thread()}. */
    public Optional<String> traceId() {
        return Optional.ofNullable(traceId);
    }

    /** The time since the grant, or zero if unknown. */
    public Duration age() {
        return age;
    }

    /**
     * The time until Redis drops the holder unless it renews; {@code ChronoUnit.FOREVER}'s duration if a foreign
     * holder set no expiry.
     */
    public Duration remaining() {
        return remaining;
    }

    /** How many stand in the lock's queue: one for each client that waits for the plain lock, and each other call. */
    public int waiters() {
        return waiters;
    }

    public LockMode mode() {
        return mode;
    }

    /** How many hold the lock, in any mode. */
    public int holders() {
        return holders;
    }

    /** How many permits the semaphore has, or 0 unless the mode is {@link LockMode#PERMIT}. */
    public int permits() {
        return permits;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LockInfo that
                && name.equals(that.name)
                && token == that.token
                && holder.equals(that.holder)
                && Objects.equals(thread, that.thread)
                && Objects.equals(traceId, that.traceId)
                && age.equals(that.age)
                && remaining.equals(that.remaining)
                && waiters == that.waiters
                && mode == that.mode
                && holders == that.holders
                && permits == that.permits;
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, token, holder, thread, traceId, age, remaining, waiters, mode, holders, permits);
    }

    @Override
    public String toString() {
        return "LockInfo[" + Text.quote(name) + ", token=" + token + ", holder=" + Text.quote(holder)
                + (thread == null ? "" : ", thread=" + Text.quote(thread))
                + (traceId == null ? "" : ", traceId=" + Text.quote(traceId)) + ", age=" + age + ", remaining="
                + remaining + ", waiters=" + waiters + ", mode=" + mode + ", holders=" + holders
                + (permits == 0 ? "" : ", permits=" + permits) + "]";
    }
}
