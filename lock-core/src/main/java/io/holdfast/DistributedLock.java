package io.holdfast;

import io.holdfast.internal.engine.LockedStage;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;

/**
 * One named lock with its options. It is cheap and thread-safe, and holds nothing itself: a {@link LockHandle} does.
 *
 * <p>Every call ends within its wait plus one command timeout. An empty result or a {@link LockTimeoutException} means
 * that someone else holds the lock; {@link LockUnavailableException} means that Redis could not decide. A negative wait
 * is refused with {@link IllegalArgumentException}.
 *
 * <p>A blocking acquisition belongs to its thread, which may enter again without I/O; re-entry keeps the first
 * acquisition's token, lengthens the lease if it asks for more, and throws {@link LockLostException} if that was lost. A blocking call that conflicts
 * with its own thread's holds, as for a write after a read or a parent after its child, throws {@link
 * IllegalStateException} at once. Later releases may add methods, so do not implement this type.
 */
public interface DistributedLock {

    /**
     * The name, without the key prefix. A path's has slashes between the segments, and a multi-name lock's is its first
     * name and the number of others, as in {@code a +2}.
     */
    String name();

    /**
     * Whether both locks are of one client and have a name in common, or one is a path below the other. A holder of one
     * that asks for the other asynchronously could then wait for itself. Even a reader could, behind a waiting writer.
     */
    default boolean overlaps(DistributedLock other) {
        return name().equals(other.name());
    }

    /**
     * Waits for the lock.
     *
     * @throws LockTimeoutException if someone else still holds it after {@code maxWait}
     * @throws InterruptedException if the thread is interrupted; nothing is then held
     */
    LockHandle acquire(Duration maxWait) throws InterruptedException;

    /** Takes the lock if it is free now. An interrupt does not end the call, and stays set. */
    Optional<LockHandle> tryAcquire();

    /**
     * Waits for the lock, and is empty if someone else still holds it after {@code maxWait}.
     *
     * @throws InterruptedException if the thread is interrupted; nothing is then held
     */
    Optional<LockHandle> tryAcquire(Duration maxWait) throws InterruptedException;

    /**
     * Waits without blocking. The acquisition belongs to its handle, which any thread may close, and is not reentrant.
     * The future completes on a pool thread of the client, never an I/O or timer thread.
     *
     * <p>Cancelling the future, or completing it in any other way, withdraws the request. So does cancelling or timing
     * out every stage that depends directly on it. A handle that is dropped unclosed is no longer renewed once it has
     * been garbage-collected, so keep it for as long as the work runs. {@link #withLockAsync} does that, and closes it.
     */
    CompletableFuture<LockHandle> acquireAsync(Duration maxWait);

    /**
     * Runs the task under the lock, and gives it the handle for its token and loss signal.
     *
     * @throws LockLostException if the lock was lost before the task ended
     */
    @SuppressWarnings("try") // The scope only has to be open.
    default <T, E extends Exception> T withLock(Duration maxWait, LockedTask<T, E> task)
            throws E, InterruptedException {
        Objects.requireNonNull(task, "task");
        try (LockHandle held = acquire(maxWait);
                LockObserver.Scope scope = held.openScope()) {
            return task.run(held);
        }
    }

    /** As {@link #withLock(Duration, LockedTask)}, for a task that needs no handle. */
    default <T> T withLock(Duration maxWait, Callable<T> task) throws Exception {
        Objects.requireNonNull(task, "task");
        return withLock(maxWait, held -> task.call());
    }

    /** As {@link #withLock(Duration, LockedTask)}, for a task that needs no handle and has no result. */
    default void withLock(Duration maxWait, Runnable task) throws InterruptedException {
        Objects.requireNonNull(task, "task");
        withLock(maxWait, held -> {
            task.run();
            return held;
        });
    }

    /**
     * Waits without blocking, starts the work, and holds the lock until the work's stage completes. The work starts on a pool
     * thread of the client, or on the caller's if the lock is granted before this call returns.
     * The future then has that stage's outcome, unless the work succeeded and the lock was lost: it then fails with {@link
     * LockLostException}. It fails as {@link #acquireAsync}'s does if the lock was not granted.
     *
     * <p>Cancelling the future withdraws a request that still waits. It neither stops work that has begun nor frees its lock.
     */
    default <T> CompletableFuture<T> withLockAsync(
            Duration maxWait, Function<? super LockHandle, ? extends CompletionStage<T>> work) {
        Objects.requireNonNull(work, "work");
        return LockedStage.run(this, maxWait, work);
    }

    /**
     * This lock under {@link Lock}'s contract: it belongs to the locking thread, {@code lock()} waits through
     * interrupts and outages, a negative time means no wait, and a try that conflicts with the thread's own holds is false. {@code unlock()} throws {@link LockLostException} if
     * the lock was lost. There are no conditions, and no token to read.
     */
    Lock asLock();
}
