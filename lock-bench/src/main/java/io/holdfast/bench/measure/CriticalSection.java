package io.holdfast.bench.measure;

import java.util.concurrent.atomic.AtomicLong;

/** Something that a lock protects. It notices a thread inside that should have been kept out. */
final class CriticalSection {
    /** How the message of a breach begins. */
    static final String OVERLAP = "Overlap: ";

    /** What one exclusive holder adds to {@link #inside}: more than all sharers together. */
    private static final long ALONE = 1L << 32;

    private final AtomicLong inside = new AtomicLong();
    private final String overlap;

    /** {@code overlap} completes the sentence "Overlap: ...". */
    CriticalSection(String overlap) {
        this.overlap = overlap;
    }

    /** The work, by a thread that must have the section to itself. */
    Work alone(Work work) {
        return () -> visit(ALONE, 0, work);
    }

    /** The work, by a thread that may meet only other sharers. */
    Work shared(Work work) {
        return () -> visit(1, ALONE - 1, work);
    }

    private void visit(long weight, long tolerated, Work work) throws InterruptedException {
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
