package io.holdfast.internal.engine;

import io.holdfast.LockHandle;
import io.holdfast.LockHolder;
import io.holdfast.LockOptions;
import io.holdfast.LossCause;
import io.holdfast.internal.util.ThisProcess;
import java.lang.ref.WeakReference;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Who asked for a lock, and whether they still want it. All the waiters and entries of one call share it. */
final class Requester {
    private static final int LONGEST_TEXT = 100;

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

    /** When a grant comes too late for this call, if ever. See {@link MinHold#longestTry}. It is set before the call begins. */
    @Nullable
    Long tooLateAt;

    /** Whether a call for several keys had some of them when it last asked for more. */
    volatile boolean holdsKeys;

    /** How many releases may be in flight, if the call's keys are more than its backend answers promptly. */
    volatile @Nullable Integer mostReleases;

    /** Under a fixed lease, the lock runs its time whatever becomes of its caller. */
    private final boolean renewing;

    /** The name when it asked, since a pool may rename a thread for each task. */
    private final String threadName;

    private final @Nullable String traceId;

    private volatile @Nullable WeakReference<LockHandle> handle;

    Requester(Thread thread, boolean owns, LockOptions options, @Nullable String traceId) {
        this.threadName = thread.getName();
        this.traceId = traceId;
        this.thread = thread;
        this.owner = owns ? thread : null;
        this.options = options;
        this.renewing = options.lease().isRenewing();
    }

    /** The thread as others are shown it. A virtual thread usually has no name. */
    String shownThread() {
        return threadName.isEmpty() ? "#" + thread.getId() : cut(threadName);
    }

    @Nullable
    String shownTraceId() {
        return traceId == null || traceId.isEmpty() ? null : cut(traceId);
    }

    LockHolder asHolder(long token, Duration age) {
        return new LockHolder(ThisProcess.NAME, token, age, shownThread(), shownTraceId());
    }

    /** A thread's lock lasts as long as the thread, with or without a handle, so only the other kind is watched. */
    void received(LockHandle given) {
        if (owner == null && renewing) {
            handle = new WeakReference<>(given);
        }
    }

    synchronized void holdUntil(long end) {
        Long earlier = minHoldEnd;
        minHoldEnd = earlier == null ? end : Nanos.later(earlier, end);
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

    private static String cut(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT));
    }
}
