package io.holdfast.bench.measure;

import java.util.concurrent.atomic.AtomicLong;

/** Stands for what a lock protects, and throws if two threads are inside that the lock should have kept apart. */
final class OverlapDetector {
    /** The start of the message for an overlap. */
    static final String OVERLAP = "Overlap: ";

    /** What one exclusive holder adds to {@link #inside}: more than all sharers together. */
    private static final long ALONE = 1L << 32;

    private final AtomicLong inside = new AtomicLong();
    private final String overlap;

    /** {@code overlap} completes the sentence "Overlap: ...". */
    OverlapDetector(String overlap) {
        this.overlap = overlap;
    }

    /** The work, by a thread that must have the section to itself. */
    Work alone(Work work) {
        return () -> enter(ALONE, 0, work);
    }

    /** The work, by a thread that may meet only other sharers. */
    Work shared(Work work) {
        return () -> enter(1, ALONE - 1, work);
    }

    private void enter(long weight, long tolerated, Work work) throws InterruptedException {
        try {
            if (inside.getAndAdd(weight) > tolerated) {
                throw new IllegalStateException(OVERLAP + overlap + ".");
            }
            work.run();
        } finally {
            inside.addAndGet(-weight);
        }
    }
}
