package io.holdfast;

import io.holdfast.internal.util.Checks;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a lock is held. Immutable: each {@code with} method returns a copy. */
public final class LockOptions {
    private static final LockOptions DEFAULTS = new LockOptions(Lease.renewing(Duration.ofSeconds(30)), true, null);

    private final Lease lease;
    private final boolean reentrant;
    private final @Nullable Duration maxHold;

    private LockOptions(Lease lease, boolean reentrant, @Nullable Duration maxHold) {
        this.lease = lease;
        this.reentrant = reentrant;
        this.maxHold = maxHold;
    }

    /** A renewing lease of 30 seconds, reentrant, with no limit on the hold. */
    public static LockOptions defaults() {
        return DEFAULTS;
    }

    /** How long Redis keeps the lock for a holder that has gone silent. */
    public LockOptions withLease(Lease lease) {
        return new LockOptions(Objects.requireNonNull(lease, "lease"), reentrant, maxHold);
    }

    /** With {@code false}, a blocking acquisition belongs to its handle, which any thread may close. */
    public LockOptions withReentrant(boolean reentrant) {
        return new LockOptions(lease, reentrant, maxHold);
    }

    /** Ends an acquisition after this long with {@link LossCause#MAX_HOLD_REACHED}. At least 10 ms. */
    public LockOptions withMaxHold(Duration maxHold) {
        return new LockOptions(lease, reentrant, Checks.maxHold(maxHold));
    }

    public Lease lease() {
        return lease;
    }

    public boolean isReentrant() {
        return reentrant;
    }

    public Optional<Duration> maxHold() {
        return Optional.ofNullable(maxHold);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LockOptions that
                && lease.equals(that.lease)
                && reentrant == that.reentrant
                && Objects.equals(maxHold, that.maxHold);
    }

    @Override
    public int hashCode() {
        return Objects.hash(lease, reentrant, maxHold);
    }

    @Override
    public String toString() {
        return "LockOptions[lease=" + lease + ", reentrant=" + reentrant + ", maxHold=" + maxHold + "]";
    }
}
