package io.holdfast.spring;

import io.holdfast.LockHandle;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Gives a {@link Locked} or {@link WhileLeader} method its lock. It works on the method's thread, so read it before handing work to another. */
public final class CurrentLock {
    private static final ThreadLocal<LockHandle> INNERMOST = new ThreadLocal<>();

    private CurrentLock() {}

    /**
     * The handle of the innermost {@link Locked} method that this thread is running. Do not close it.
     *
     * @throws IllegalStateException if there is none
     */
    public static LockHandle handle() {
        LockHandle innermost = INNERMOST.get();
        if (innermost == null) {
            throw new IllegalStateException("This thread is in no @Locked method. A method takes its lock only when "
                    + "it is called through its Spring bean, not from within that bean, and other threads do not see it. "
                    + "Reactive work has its lock in ReactorLocks.currentLock, and a coroutine in currentLock. "
                    + "In a test without Spring, use CurrentLock.callWith.");
        }
        return innermost;
    }

    /**
     * The {@linkplain LockHandle#token() fencing token} of {@link #handle()}.
     *
     * @throws IllegalStateException if this thread is in no {@link Locked} method
     */
    public static long token() {
        return handle().token();
    }

    /**
     * Brings the thread's JPA entities up to date again, as was done when the lock was taken. Call it after raising a fence,
     * which may have waited for an earlier holder's commit. Unlike {@code EntityManager.refresh}, it keeps unsaved changes.
     *
     * @throws org.springframework.dao.OptimisticLockingFailureException if a stale entity has unsaved changes
     * @throws IllegalStateException if this thread is in no {@link Locked} method
     */
    public static void refreshEntities() {
        ThreadSessions.refresh(handle().name(), new Object[0]);
    }

    /**
     * Runs the task with this handle as the current one, so that a test can call a {@link Locked} method without Spring.
     * It neither takes nor closes a lock.
     */
    public static <T> T callWith(LockHandle handle, Callable<T> task) throws Exception {
        LockHandle outer = replace(Objects.requireNonNull(handle, "handle"));
        try {
            return task.call();
        } finally {
            replace(outer);
        }
    }

    /** As {@link #callWith}, for a task that has no result. */
    public static void runWith(LockHandle handle, Runnable task) {
        LockHandle outer = replace(Objects.requireNonNull(handle, "handle"));
        try {
            task.run();
        } finally {
            replace(outer);
        }
    }

    /** Returns the handle that was current, which the caller must put back. */
    static @Nullable LockHandle replace(@Nullable LockHandle handle) {
        LockHandle outer = INNERMOST.get();
        if (handle == null) {
            INNERMOST.remove();
        } else {
            INNERMOST.set(handle);
        }
        return outer;
    }
}
