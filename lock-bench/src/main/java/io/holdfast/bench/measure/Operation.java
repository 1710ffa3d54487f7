package io.holdfast.bench.measure;

import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** What a thread of a workload repeats. */
interface Operation {

    /** Acquires, works and releases once. Returns the nanoseconds that acquiring took. */
    long run() throws InterruptedException;

    /** Called on a thread before its first run. */
    default void begin() throws InterruptedException {}

    /** Called on that thread after its last run. */
    default void end() {}

    /** Takes a lock that the thread holds from its beginning to its end. */
    static Operation reentering(CandidateLock lock) {
        Operation inner = under(lock, Work.NONE);
        Deque<Hold> outer = new ArrayDeque<>();
        return new Operation() {
            @Override
            public void begin() throws InterruptedException {
                outer.push(lock.acquire());
            }

            @Override
            public long run() throws InterruptedException {
                return inner.run();
            }

            @Override
            public void end() {
                outer.pop().release();
            }
        };
    }

    static Operation under(CandidateLock lock, Work work) {
        return () -> {
            long asked = System.nanoTime();
            Hold hold = lock.acquire();
            long waited = System.nanoTime() - asked;
            workAndRelease(hold, work);
            return waited;
        };
    }

    static void workAndRelease(Hold hold, Work work) throws InterruptedException {
        Hold.Release release;
        try {
            work.run();
        } finally {
            release = hold.release();
        }
        if (release == Hold.Release.LOSS_REPORTED) {
            throw new IllegalStateException("The lock was lost while it was held, though no fault was injected.");
        }
    }

    /** One of these each time, all equally likely. */
    static Operation anyOf(List<Operation> choices) {
        return () ->
                choices.get(ThreadLocalRandom.current().nextInt(choices.size())).run();
    }
}
