package io.holdfast.bench.measure;

import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** What a thread of a workload repeats. */
interface Operation {

    /** Acquires, works and releases once. Returns the nanoseconds that acquiring took. */
    long run() throws InterruptedException;

    static Operation under(CandidateLock lock, Work work) {
        return () -> {
            long asked = System.nanoTime();
            Hold hold = lock.acquire();
            long waited = System.nanoTime() - asked;
            Hold.Release release;
            try {
                work.run();
            } finally {
                release = hold.release();
            }
            if (release == Hold.Release.LOSS_REPORTED) {
                throw new IllegalStateException("The lock was lost while it was held, though no fault was injected.");
            }
            return waited;
        };
    }

    /** One of these each time, all equally likely. */
    static Operation anyOf(List<Operation> choices) {
        return () ->
                choices.get(ThreadLocalRandom.current().nextInt(choices.size())).run();
    }
}
