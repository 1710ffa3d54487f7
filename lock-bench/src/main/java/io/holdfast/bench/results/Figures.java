package io.holdfast.bench.results;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one cell measured.
 *
 * @param error half the width of the throughput's 99.9% confidence interval
 * @param commands {@code commandsPerOperation}, by command
 * @param compilerShare the time spent compiling during the measurement, over its length
 * @param counts null unless the workload counts the whole product
 */
public record Figures(
        double operationsPerSecond,
        double error,
        Latency acquireMicros,
        double commandsPerOperation,
        Map<String, Double> commands,
        double warmUpSeconds,
        double compilerShare,
        @Nullable Counts counts) {

    /** Percentiles, and the number of acquisitions behind them. */
    public record Latency(double p50, double p99, double p999, long samples) {}

    /** How the counts of the whole product fared. One that waits past the next one's turn makes that one miss. */
    public record Counts(long made, long due, double meanWaitMicros, double longestWaitMicros) {
        public Counts plus(Counts other) {
            long all = made + other.made;
            double waited = meanWaitMicros * made + other.meanWaitMicros * other.made;
            return new Counts(
                    all,
                    due + other.due,
                    all == 0 ? 0 : waited / all,
                    Math.max(longestWaitMicros, other.longestWaitMicros));
        }
    }
}
