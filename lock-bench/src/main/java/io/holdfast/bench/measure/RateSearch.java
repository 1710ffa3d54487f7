package io.holdfast.bench.measure;

import java.util.concurrent.ExecutionException;

/** Finds the highest rate of arrivals that a lock can bear: it halves a rate that is too high, and then bisects. */
final class RateSearch {
    /** Below this rate a probe has too few callers to be worth its time. */
    private static final int LOWEST = 10;

    private static final int HIGHEST = 1_000_000;
    private static final int BISECTIONS = 4;

    /** The most rates that one search tries. */
    static final int MOST_PROBES = (int) (Math.log((double) HIGHEST / LOWEST) / Math.log(2)) + BISECTIONS;

    /** The halvings that fail are cut off early, so a search takes about as long as this many whole probes. */
    static final int USUAL_PROBES = 1 + BISECTIONS;

    /** Runs the workload at a rate, and says whether the p99 was kept. */
    interface Probe {
        boolean passes(int perSecond) throws InterruptedException, ExecutionException;
    }

    /**
     * What one search found.
     *
     * @param perSecond the highest rate that kept the p99, or zero
     * @param step how much higher the lowest rate is that did not
     */
    record Outcome(long p99Micros, int perSecond, int step) {}

    private RateSearch() {}

    /** {@code ceiling} is a rate at which the queue would grow without end, though a short probe might not show it. */
    static Outcome below(double ceiling, long p99Micros, Probe probe) throws InterruptedException, ExecutionException {
        int failed = (int) Math.ceil(Math.min(ceiling, HIGHEST));
        int passed = 0;
        boolean worthTrying = failed > 1;
        while (passed == 0 && worthTrying) {
            int half = failed / 2;
            if (probe.passes(half)) {
                passed = half;
            } else {
                failed = half;
                worthTrying = half / 2 >= LOWEST;
            }
        }
        for (int i = 0; i < BISECTIONS && passed > 0 && failed - passed > 1; i++) {
            int middle = passed + (failed - passed) / 2;
            if (probe.passes(middle)) {
                passed = middle;
            } else {
                failed = middle;
            }
        }
        return new Outcome(p99Micros, passed, failed - passed);
    }
}
