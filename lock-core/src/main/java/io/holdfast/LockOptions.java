package io.holdfast;

import io.holdfast.internal.util.Checks;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a lock is held. Immutable: each {@code with} method returns a copy. */
public final class LockOptions {
    private static final LockOptions DEFAULTS =
            new LockOptions(Lease.renewing(Duration.ofSeconds(30)), true, false, null, null, null);

    private final Lease lease;
    private final boolean reentrant;
    private final boolean fair;
    private final @Nullable Duration minHold;
    private final @Nullable Duration maxHold;
    private final @Nullable Duration longHoldThreshold;

    private LockOptions(
            Lease lease,
            boolean reentrant,
            boolean fair,
            @Nullable Duration minHold,
            @Nullable Duration maxHold,
            @Nullable Duration longHoldThreshold) {
        this.lease = lease;
        this.reentrant = reentrant;
        this.fair = fair;
        this.minHold = minHold;
        this.maxHold = maxHold;
        this.longHoldThreshold = longHoldThreshold;
    }

    /** A renewing lease of 30 seconds, reentrant, not fair, with no limit on the hold and no report of a long one. */
    public static LockOptions defaults() {
        return DEFAULTS;
    }

    /** How long Redis keeps the lock for a holder that has gone silent. */
    public LockOptions withLease(Lease lease) {
        return new LockOptions(
                Objects.requireNonNull(lease, "lease"), reentrant, fair, minHold, maxHold, longHoldThreshold);
    }

    /** With {@code false}, a blocking acquisition belongs to its handle, which any thread may close. */
    public LockOptions withReentrant(boolean reentrant) {
        return new LockOptions(lease, reentrant, fair, minHold, maxHold, longHoldThreshold);
    }

    /**
     * With {@code true}, callers get the lock in the order in which their requests reached Redis, across processes. Each
     * then waits in Redis, and the lock is never passed inside the JVM. Redlock and the Redisson adapter refuse it.
     */
    public LockOptions withFair(boolean fair) {
        return new LockOptions(lease, reentrant, fair, minHold, maxHold, longHoldThreshold);
    }

    /**
     * Keeps the lock taken for at least this long after a successful acquisition, so that a scheduled job runs once although several
     * instances start it a moment apart. That holds even if the handle or the client is closed, or the process dies. Closing the
     * handle earlier does not wait for that time and is no loss, and nobody enters meanwhile, not even the same thread. A shorter
     * lease lasts this long the first time. Zero, the default, means none.
     *
     * <p>A try without a wait fails with {@link LockUnavailableException} if it takes more than half of this time, since it could
     * otherwise come after the whole hold of an instance that started with it.
     *
     * @throws IllegalArgumentException unless it is zero, or from 100 ms to 30 days
     */
    public LockOptions withMinHold(Duration minHold) {
        Duration checked = Checks.minHold(minHold).isZero() ? null : minHold;
        return new LockOptions(lease, reentrant, fair, checked, maxHold, longHoldThreshold);
    }

    /** Ends an acquisition after this long with {@link LossCause#MAX_HOLD_REACHED}. At least 10 ms. */
    public LockOptions withMaxHold(Duration maxHold) {
        return new LockOptions(lease, reentrant, fair, minHold, Checks.maxHold(maxHold), longHoldThreshold);
    }

    /**
     * Reports an acquisition that is still held after this long, once, with a warning in the log and {@link
     * LockListener#onLongHold}. The lock stays held. A re-entry keeps the threshold of the first entry.
     *
     * @throws IllegalArgumentException unless it is positive
     */
    public LockOptions withLongHoldThreshold(Duration threshold) {
        if (Objects.requireNonNull(threshold, "threshold").compareTo(Duration.ZERO) <= 0) {
            throw new IllegalArgumentException("The long-hold threshold must be positive, but is " + threshold + ".");
        }
        return new LockOptions(lease, reentrant, fair, minHold, maxHold, threshold);
    }

    public Lease lease() {
        return lease;
    }

    public boolean isReentrant() {
        return reentrant;
    }

    public boolean isFair() {
        return fair;
    }

    public Optional<Duration> minHold() {
        return Optional.ofNullable(minHold);
    }

    public Optional<Duration> maxHold() {
        return Optional.ofNullable(maxHold);
    }

    public Optional<Duration> longHoldThreshold() {
        return Optional.ofNullable(longHoldThreshold);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LockOptions that
                && lease.equals(that.lease)
                && reentrant == that.reentrant
                && fair == that.fair
                && Objects.equals(minHold, that.minHold)
                && Objects.equals(maxHold, that.maxHold)
                && Objects.equals(longHoldThreshold, that.longHoldThreshold);
    }

    @Override
    public int hashCode() {
        return Objects.hash(lease, reentrant, fair, minHold, maxHold, longHoldThreshold);
    }

    @Override
    public String toString() {
        return "LockOptions[lease=" + lease + ", reentrant=" + reentrant + ", fair=" + fair + ", minHold=" + minHold
                + ", maxHold=" + maxHold + ", longHoldThreshold=" + longHoldThreshold + "]";
    }
}
