package io.holdfast.spi;

import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.LockUnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps locks in a store, for one client. It knows nothing of callers' threads, hold counts or the watchdog.
 *
 * <p>It is thread-safe. Its methods, and those of its tickets, do not block unless given {@link CallMode#MAY_BLOCK}.
 * Each future settles within {@link #commandTimeout()}, and fails with a {@link LockUnavailableException}. The engine
 * never blocks or runs user code on the thread that completes one.
 */
public interface LockBackend extends AutoCloseable {

    /**
     * Called once, as the client is built, which waits for the future. A backend whose store grants nothing for a while when it
     * is new completes it after that, so it alone may outlast the command timeout. A store that is down is no failure here.
     * If the future fails with a {@link io.holdfast.LockUnavailableException} whose reason is not transient, the client closes the
     * backend and is not built.
     *
     * @param recoveries takes {@link LockListener#onRecoveryStarted} and {@link LockListener#onRecoveryEnded} on any thread,
     *     and does not block
     */
    default CompletableFuture<Void> prepare(String keyPrefix, LockListener recoveries) {
        return CompletableFuture.completedFuture(null);
    }

    /** Succeeds if a free lock could be granted now. Unless overridden, it only shows that the store answers. */
    default CompletableFuture<Void> checkAvailable(String keyPrefix) {
        return inspect(new LockKey(keyPrefix, "holdfast:health")).thenAccept(holder -> {});
    }

    /** Starts one acquisition under an owner id that was never used before. Does no I/O. */
    Ticket begin(LockRequest request, TicketListener listener);

    /** The holder with the lowest token, or empty if the lock is free. */
    CompletableFuture<Optional<LockInfo>> inspect(LockKey key);

    /** Removes the holder that is stored under this token, and says whether there was one. */
    CompletableFuture<Boolean> forceRelease(LockKey key, long token);

    /** The longest that one request takes. */
    Duration commandTimeout();

    /**
     * Refuses up front what this backend cannot keep the promises for; unless overridden, all but the plain lock.
     *
     * @throws IllegalArgumentException with the reason
     */
    default void check(LockRequest request) {
        if (!request.isPassable() || request.isPart()) {
            throw new IllegalArgumentException(
                    "This backend gives only plain locks: no fair, read-write, hierarchical or multi-name ones, and no semaphores.");
        }
        if (request.isBesideRedisson()) {
            throw new IllegalArgumentException("This backend cannot work beside Redisson.");
        }
    }

    /**
     * Whether this backend admits at most {@link LockRequest#permits()} holders in {@link io.holdfast.LockMode#PERMIT}, and fails a
     * request with {@link LockUnavailableException.Reason#PERMITS_DIFFER} while the key is held or awaited with another number.
     * Otherwise the client refuses semaphores without calling {@link #check}.
     */
    default boolean countsPermits() {
        return false;
    }

    /**
     * An {@link Error} has interrupted the client at an unknown point. Replace whatever may be stuck, but keep what held tickets need.
     * The engine then waits for no earlier request, and releases every ticket that does not hold a lock.
     */
    default void restart() {}

    /** Ends the backend's connections and threads, and fails what is unanswered. Harmless the second time. */
    @Override
    void close();
}
