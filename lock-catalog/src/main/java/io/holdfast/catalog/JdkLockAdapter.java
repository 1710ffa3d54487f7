package io.holdfast.catalog;

import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.UnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/**
 * Adapts a rival's {@link Lock}. It has no local check and no loss callback, but {@code unlock} may throw if the lock
 * was lost.
 */
class JdkLockAdapter implements CandidateLock {
    private final Lock lock;
    private final Class<? extends RuntimeException> lossException;
    private final Hold tokenless = new Held(OptionalLong.empty());

    JdkLockAdapter(Lock lock, Class<? extends RuntimeException> lossException) {
        this.lock = lock;
        this.lossException = lossException;
    }

    @Override
    public final Hold acquire() throws InterruptedException {
        try {
            return lock();
        } catch (InterruptedException | RuntimeException failure) {
            throw AcquireFailures.failedToAcquire(failure);
        }
    }

    @Override
    public final Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
        try {
            return tryLock(wait.toMillis());
        } catch (InterruptedException | RuntimeException failure) {
            throw AcquireFailures.failedToAcquire(failure);
        }
    }

    Hold lock() throws InterruptedException {
        lock.lockInterruptibly();
        return tokenless;
    }

    Optional<Hold> tryLock(long waitMillis) throws InterruptedException {
        return holdIf(lock.tryLock(waitMillis, TimeUnit.MILLISECONDS));
    }

    /** Asks the server, if the lock has a way to. */
    boolean isStillMine() {
        return true;
    }

    final Hold hold() {
        return tokenless;
    }

    final Optional<Hold> holdIf(boolean granted) {
        return granted ? Optional.of(tokenless) : Optional.empty();
    }

    final Hold holdWith(long token) {
        return new Held(OptionalLong.of(token));
    }

    private final class Held implements Hold {
        private final OptionalLong token;

        Held(OptionalLong token) {
            this.token = token;
        }

        @Override
        public OptionalLong token() {
            return token;
        }

        @Override
        public boolean confirmHeld() {
            try {
                return isStillMine();
            } catch (RuntimeException failure) {
                throw new UnavailableException(failure);
            }
        }

        @Override
        public Release release() {
            try {
                lock.unlock();
                return Release.DONE;
            } catch (RuntimeException failure) {
                if (lossException.isInstance(failure)) {
                    return Release.LOSS_REPORTED;
                }
                throw new UnavailableException(failure);
            }
        }
    }
}
