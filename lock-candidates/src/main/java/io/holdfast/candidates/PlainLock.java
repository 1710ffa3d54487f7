package io.holdfast.candidates;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/** A rival that is a {@link Lock}: it has no token, no local check and no loss signal, but unlocking may complain. */
class PlainLock implements CandidateLock {
    private final Lock lock;
    private final Class<? extends RuntimeException> lossComplaint;
    private final Hold hold = this::unlock;

    PlainLock(Lock lock, Class<? extends RuntimeException> lossComplaint) {
        this.lock = lock;
        this.lossComplaint = lossComplaint;
    }

    @Override
    public final Hold acquire() throws InterruptedException {
        try {
            lock();
            return hold;
        } catch (InterruptedException | RuntimeException failure) {
            throw Rivals.failedToAcquire(failure);
        }
    }

    @Override
    public final Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
        try {
            return tryLock(wait.toMillis()) ? Optional.of(hold) : Optional.empty();
        } catch (InterruptedException | RuntimeException failure) {
            throw Rivals.failedToAcquire(failure);
        }
    }

    void lock() throws InterruptedException {
        lock.lockInterruptibly();
    }

    boolean tryLock(long waitMillis) throws InterruptedException {
        return lock.tryLock(waitMillis, TimeUnit.MILLISECONDS);
    }

    private Hold.Release unlock() {
        try {
            lock.unlock();
            return Hold.Release.DONE;
        } catch (RuntimeException failure) {
            if (lossComplaint.isInstance(failure)) {
                return Hold.Release.LOSS_REPORTED;
            }
            throw new UnavailableException(failure);
        }
    }
}
