package io.holdfast.bench.measure;

import java.util.concurrent.atomic.AtomicInteger;

/** The work done under a contended lock. It notices a second thread inside. */
final class CriticalSection {
    private static final long WORK_NANOS = 50_000;

    private final AtomicInteger inside = new AtomicInteger();

    void run() {
        try {
            if (inside.incrementAndGet() != 1) {
                throw new IllegalStateException("Overlap: two threads held the lock at once.");
            }
            // Spins, because no operating system sleeps for so short a time.
            long start = System.nanoTime();
            while (System.nanoTime() - start < WORK_NANOS) {
                Thread.onSpinWait();
            }
        } finally {
            inside.decrementAndGet();
        }
    }
}
