package io.holdfast.internal.engine;

import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LossCause;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Who asked for a lock, and whether they still want it. All the waiters and entries of one call share it. */
final class Requester {
    final Thread thread;

    /** Null if the acquisition belongs to its handle. */
    final @Nullable Thread owner;

    /**
     * The call has failed, or its handle is closed. It is set in place, so that a thread with no stack left can still give up. What
     * such a caller leaves behind is cleared by the next restart, and is never renewed.
     */
    volatile boolean ended;

    final LockOptions options;

    /** Null unless the caller has its handle and asked for a minimum hold, so a call that fails leaves none. */
    volatile @Nullable Long minHoldEnd;

    /** Under a fixed lease, the lock runs its time whatever becomes of its caller. */
    private final boolean renewing;

    private volatile @Nullable WeakReference<LockHandle> handle;

    Requester(Thread thread, boolean owns, LockOptions options) {
        this.thread = thread;
        this.owner = owns ? thread : null;
        this.options = options;
        this.renewing = options.lease().isRenewing();
    }

    /** A thread's lock lasts as long as the thread, with or without a handle, so only the other kind is watched. */
    void received(LockHandle given) {
        if (owner == null && renewing) {
            handle = new WeakReference<>(given);
        }
    }

    /** Why nobody can close this caller's renewing lock any more, or null. */
    @Nullable
    LossCause disappearance() {
        if (!renewing || ended) {
            return null;
        }
        if (owner != null) {
            return owner.isAlive() ? null : LossCause.OWNER_DIED;
        }
        WeakReference<LockHandle> given = handle;
        return given != null && given.refersTo(null) ? LossCause.HANDLE_DROPPED : null;
    }
}
