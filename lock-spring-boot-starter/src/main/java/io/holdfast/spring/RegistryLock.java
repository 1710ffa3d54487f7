package io.holdfast.spring;

import io.holdfast.DistributedLock;
import io.holdfast.LockException;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.internal.util.Text;
import java.time.Duration;
import java.util.ConcurrentModificationException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.springframework.dao.CannotAcquireLockException;

/**
 * A lock that fails as those of {@code RedisLockRegistry} do. {@link DistributedLock#asLock} will not serve: it hides the
 * handle, which renewal needs.
 */
final class RegistryLock implements Lock {
    private static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

    private final DistributedLock usual;
    private final Function<Duration, DistributedLock> withTtl;
    private final RegistryHolds holds;

    RegistryLock(DistributedLock usual, Function<Duration, DistributedLock> withTtl, RegistryHolds holds) {
        this.usual = usual;
        this.withTtl = withTtl;
        this.holds = holds;
    }

    @Override
    public void lock() {
        lockThroughInterrupts(usual);
    }

    /** Of Spring Integration 7's {@code DistributedLock}. */
    void lock(Duration ttl) {
        lockThroughInterrupts(withTtl.apply(ttl));
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        attempt(usual, FOREVER);
    }

    @Override
    public boolean tryLock() {
        try {
            return keep(usual.tryAcquire());
        } catch (LockException failure) {
            throw cannotAcquire(failure);
        }
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return attempt(usual, Duration.ofNanos(unit.toNanos(time)));
    }

    /** Of Spring Integration 7's {@code DistributedLock}. */
    boolean tryLock(Duration wait, Duration ttl) throws InterruptedException {
        return attempt(withTtl.apply(ttl), wait);
    }

    @Override
    public void unlock() {
        try {
            holds.takeOwn(usual.name())
                    .orElseThrow(() -> new IllegalStateException(
                            "Lock " + Text.quote(usual.name()) + " is not held by this thread."))
                    .close();
        } catch (LockLostException lost) {
            throw new ConcurrentModificationException(lost.getMessage(), lost);
        }
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A distributed lock has no conditions.");
    }

    @Override
    public String toString() {
        return usual.toString();
    }

    private void lockThroughInterrupts(DistributedLock lock) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    attempt(lock, FOREVER);
                    return;
                } catch (InterruptedException interrupt) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean attempt(DistributedLock lock, Duration wait) throws InterruptedException {
        try {
            return keep(lock.tryAcquire(wait.isNegative() ? Duration.ZERO : wait));
        } catch (LockException failure) {
            throw cannotAcquire(failure);
        }
    }

    private boolean keep(Optional<LockHandle> handle) {
        handle.ifPresent(holds::add);
        return handle.isPresent();
    }

    private static CannotAcquireLockException cannotAcquire(LockException failure) {
        return new CannotAcquireLockException(String.valueOf(failure.getMessage()), failure);
    }
}
