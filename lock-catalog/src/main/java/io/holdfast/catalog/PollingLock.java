package io.holdfast.catalog;

import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** How the rig waits for a lock that has no waiting call: it tries, sleeps for 10 ms, and tries again. */
public record PollingLock(Attempt attempt) implements CandidateLock {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** One try, which is empty if the lock is taken. */
    @FunctionalInterface
    public interface Attempt {
        Optional<Hold> make() throws InterruptedException;
    }

    @Override
    public Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
        long end = System.nanoTime() + wait.toNanos();
        while (true) {
            Optional<Hold> held = attempt.make();
            long left = end - System.nanoTime();
            if (held.isPresent() || left <= 0) {
                return held;
            }
            TimeUnit.NANOSECONDS.sleep(Math.min(left, POLL_NANOS));
        }
    }
}
