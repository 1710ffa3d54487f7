package io.holdfast.spi;

import io.holdfast.Lease;
import io.holdfast.LockMode;

/** What one ticket asks for: a lock in a mode, under a lease. Immutable. It is a class so that it can gain properties. */
public final class LockRequest {
    private final LockKey key;
    private final Lease lease;
    private final LockMode mode;
    private final int permits;
    private final Precedence precedence;
    private final boolean part;
    private final boolean besideRedisson;

    private LockRequest(
            LockKey key,
            Lease lease,
            LockMode mode,
            int permits,
            Precedence precedence,
            boolean part,
            boolean besideRedisson) {
        this.key = key;
        this.lease = lease;
        this.mode = mode;
        this.permits = permits;
        this.precedence = precedence;
        this.part = part;
        this.besideRedisson = besideRedisson;
    }

    public static LockRequest exclusive(LockKey key, Lease lease) {
        return new LockRequest(key, lease, LockMode.EXCLUSIVE, 1, Precedence.USUAL, false, false);
    }

    public LockRequest withLease(Lease other) {
        return new LockRequest(key, other, mode, permits, precedence, part, besideRedisson);
    }

    public LockRequest withMode(LockMode other) {
        return new LockRequest(key, lease, other, permits, precedence, part, besideRedisson);
    }

    public LockRequest withPermits(int other) {
        return new LockRequest(key, lease, mode, other, precedence, part, besideRedisson);
    }

    public LockRequest withPrecedence(Precedence other) {
        return new LockRequest(key, lease, mode, permits, other, part, besideRedisson);
    }

    public LockRequest asPart() {
        return new LockRequest(key, lease, mode, permits, precedence, true, besideRedisson);
    }

    public LockRequest besideRedisson() {
        return new LockRequest(key, lease, mode, permits, precedence, part, true);
    }

    public LockKey key() {
        return key;
    }

    public Lease lease() {
        return lease;
    }

    public LockMode mode() {
        return mode;
    }

    /** How many may hold the key at once in {@link LockMode#PERMIT}. It means nothing in any other mode. */
    public int permits() {
        return permits;
    }

    public Precedence precedence() {
        return precedence;
    }

    /** Whether it is one of several that make up a path or a multi-name lock, and so needs {@link Ticket#amend}. */
    public boolean isPart() {
        return part;
    }

    /** Whether plain Redisson clients wait for the same key. See {@link io.holdfast.LockClient.Builder#besideRedisson}. */
    public boolean isBesideRedisson() {
        return besideRedisson;
    }

    /** Whether it is exclusive and of the usual precedence. Only such a grant is ever passed inside the JVM. */
    public boolean isPassable() {
        return mode == LockMode.EXCLUSIVE && precedence == Precedence.USUAL;
    }
}
