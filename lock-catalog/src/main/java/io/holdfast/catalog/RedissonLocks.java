package io.holdfast.catalog;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.candidates.Hold;
import io.holdfast.candidates.UnavailableException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.redisson.RedissonMultiLock;
import org.redisson.api.RFencedLock;
import org.redisson.api.RLock;

/** Redisson's locks as candidates' locks. An explicit lease, where there is one, turns the watchdog off. */
final class RedissonLocks {
    /** Negative, so that none is a thread's id. */
    private static final AtomicLong ASYNC_OWNERS = new AtomicLong(-1);

    private static final long WATCHDOG = -1;

    private RedissonLocks() {}

    static class Plain extends JdkLockAdapter {
        private final RLock lock;
        final @Nullable Long fixedLeaseMillis;

        Plain(RLock lock, @Nullable Long fixedLeaseMillis) {
            super(lock, IllegalMonitorStateException.class);
            this.lock = lock;
            this.fixedLeaseMillis = fixedLeaseMillis;
        }

        @Override
        Hold lock() throws InterruptedException {
            if (fixedLeaseMillis == null) {
                return super.lock();
            }
            lock.lockInterruptibly(fixedLeaseMillis, MILLISECONDS);
            return hold();
        }

        @Override
        Optional<Hold> tryLock(long waitMillis) throws InterruptedException {
            return fixedLeaseMillis == null
                    ? super.tryLock(waitMillis)
                    : holdIf(lock.tryLock(waitMillis, fixedLeaseMillis, MILLISECONDS));
        }

        @Override
        public CompletableFuture<Hold> acquireAsync() {
            long owner = ASYNC_OWNERS.decrementAndGet();
            return lock.lockAsync(Objects.requireNonNullElse(fixedLeaseMillis, WATCHDOG), MILLISECONDS, owner)
                    .toCompletableFuture()
                    .thenApply(granted -> () -> release(owner));
        }

        private Hold.Release release(long owner) {
            try {
                lock.unlockAsync(owner).toCompletableFuture().join();
                return Hold.Release.DONE;
            } catch (CompletionException failure) {
                if (failure.getCause() instanceof IllegalMonitorStateException) {
                    return Hold.Release.LOSS_REPORTED;
                }
                throw new UnavailableException(failure);
            }
        }

        @Override
        boolean isStillMine() {
            // RedLock has no check that knows about majorities.
            return lock instanceof RedissonMultiLock || lock.isHeldByCurrentThread();
        }
    }

    static final class Fenced extends Plain {
        private static final long NO_LIMIT_MILLIS = Duration.ofDays(30).toMillis();

        private final RFencedLock fenced;

        Fenced(RFencedLock fenced, @Nullable Long fixedLeaseMillis) {
            super(fenced, fixedLeaseMillis);
            this.fenced = fenced;
        }

        @Override
        Hold lock() {
            // lockAndGetToken(lease, unit) ignores its lease.
            return fixedLeaseMillis == null
                    ? holdWith(fenced.lockAndGetToken())
                    : tryLock(NO_LIMIT_MILLIS).orElseThrow();
        }

        @Override
        Optional<Hold> tryLock(long waitMillis) {
            Long token = fixedLeaseMillis == null
                    ? fenced.tryLockAndGetToken(waitMillis, MILLISECONDS)
                    : fenced.tryLockAndGetToken(waitMillis, fixedLeaseMillis, MILLISECONDS);
            return Optional.ofNullable(token).map(this::holdWith);
        }
    }
}
