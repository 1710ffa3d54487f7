package io.holdfast.internal.protocol;

import io.holdfast.Lease;
import io.holdfast.LockMode;
import io.holdfast.spi.LockRequest;
import java.time.Duration;

/** A request with its Redis keys, which are computed once for all the masters. */
public record LockSpec(LockKeys keys, LockRequest request) {
    static final int SPARE_TOKENS = 16;

    /** The scripts have the same limit. */
    private static final Duration LONGEST_OFFER = Duration.ofSeconds(2);

    static final Duration LONGEST_POLL_PERIOD = Duration.ofMillis(LONGEST_OFFER.toMillis() / 3);

    public static LockSpec of(LockRequest request) {
        return new LockSpec(new LockKeys(request.key()), request);
    }

    public Lease lease() {
        return request.lease();
    }

    public String name() {
        return keys.key().name();
    }

    public String prefix() {
        return keys.key().prefix();
    }

    /**
     * How many tokens a grant reserves for passing the lock between threads of this JVM. Only a renewing lease is
     * passed.
     */
    public int spareTokens() {
        return lease().isRenewing() && request.isPassable() && !request.isBesideRedisson() ? SPARE_TOKENS : 0;
    }

    /** How the scripts spell a mode of this request's owner, which may have been weakened since. */
    String modeName(LockMode mode) {
        return ModeNames.of(mode, request.permits());
    }

    /** An offer lasts until at least this long after the waiter's last request left. */
    Duration offerTime() {
        return lease().duration().compareTo(LONGEST_OFFER) < 0 ? lease().duration() : LONGEST_OFFER;
    }

    /** How often a waiter asks again in a client that awaits few keys. */
    Duration pollPeriod() {
        return Duration.ofMillis(offerTime().toMillis() / 3);
    }
}
