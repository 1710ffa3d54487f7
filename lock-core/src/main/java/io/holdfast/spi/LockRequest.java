package io.holdfast.spi;

import io.holdfast.Lease;

/** What an acquisition asks for: the lock, exclusively, under a lease. It is a class so that it can gain properties. */
public final class LockRequest {
    private final LockKey key;
    private final Lease lease;

    private LockRequest(LockKey key, Lease lease) {
        this.key = key;
        this.lease = lease;
    }

    public static LockRequest exclusive(LockKey key, Lease lease) {
        return new LockRequest(key, lease);
    }

    public LockKey key() {
        return key;
    }

    public Lease lease() {
        return lease;
    }
}
