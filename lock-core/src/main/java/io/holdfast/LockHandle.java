package io.holdfast;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One acquisition of a lock. Any thread may read it. The handle of a reentrant blocking call is closed by its own
 * thread; any other handle by any thread. Later releases may add methods, so do not implement this type.
 */
public interface LockHandle extends AutoCloseable {

    /** The {@linkplain DistributedLock#name() name} of the lock. */
    String name();

    /**
     * The fencing token: positive, below 2^53, and larger than that of every earlier acquisition that conflicts with
     * this one. A resource that refuses older tokens is safe even from a holder that was paused past its lease.
     */
    long token();

    /** Whether the lock is still valid by the local clock. Does no I/O, and once false stays false. */
    boolean isHeld();

    /**
     * Returns only if {@link #isHeld()}.
     *
     * @throws LockLostException if the lock was lost
     * @throws IllegalStateException if this handle is closed
     */
    void ensureHeld();

    /** How long the lock stays valid if no renewal succeeds; zero once it is not held. */
    Duration remaining();

    /**
     * Makes the lease last at least this long from now, and waits for Redis to confirm. It never shortens a lease, and
     * does not lift {@link LockOptions#withMaxHold}.
     *
     * @throws LockLostException if the lock was lost
     * @throws LockUnavailableException if Redis did not confirm; the earlier validity stands
     * @throws IllegalStateException if this handle is closed
     */
    void extend(Duration lease);

    /**
     * Makes the {@linkplain LockOptions#withMinHold minimum hold} last at least this long from now. It extends the lease to cover that,
     * and throws as {@link #extend} does.
     */
    default void extendMinHold(Duration minHold) {
        throw new UnsupportedOperationException();
    }

    /**
     * Calls back once if the lock is lost before this handle is closed, or soon if it has been lost already. The
     * callback runs on a pool thread of the client, never an I/O or timer thread.
     */
    void onLost(Consumer<LossCause> callback);

    /**
     * Makes this hold the current span of this thread until the scope is closed, so that the work's spans are its children. {@link
     * DistributedLock#withLock} does this for its task. Without a {@link LockObserver} it does nothing.
     */
    default LockObserver.Scope openScope() {
        return () -> {};
    }

    /**
     * Releases this acquisition, and waits for Redis unless the lock stays in this JVM. It works on an interrupted
     * thread and is harmless the second time. If Redis does not answer, it returns and the client keeps trying.
     *
     * @throws LockLostException if the lock was lost, so that the work was not protected throughout
     * @throws IllegalMonitorStateException if the acquisition belongs to another thread; it stays held
     */
    @Override
    void close();

    /** As {@link #close()}, without blocking. The future carries what that would throw. */
    CompletableFuture<Void> closeAsync();
}
