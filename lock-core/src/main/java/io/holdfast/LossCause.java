package io.holdfast;

/** Why an acquisition ended before its holder closed it. Later releases may add causes. */
public enum LossCause {
    /** The lease ran out: it was fixed, Redis confirmed no renewal in time, or the process was paused. */
    LEASE_EXPIRED,
    /** Redis no longer knows the holder: the key was deleted or force-released, or lost and not written back in time. */
    REMOVED,
    /** The owning thread ended without closing its handle. */
    OWNER_DIED,
    /** The hold reached {@link LockOptions#withMaxHold}. */
    MAX_HOLD_REACHED,
    /** The client was closed. Nobody else enters until the lease ends. */
    CLIENT_CLOSED,
    /**
     * A handle that no thread owns was garbage-collected without being closed, so its lease is no longer renewed. Nobody else enters
     * until that ends.
     */
    HANDLE_DROPPED,
    /** A database's fence has refused the holder, because a later holder of a conflicting lock has begun there. */
    FENCED
}
