package io.holdfast.bench.results;

import java.util.Map;

/**
 * What one cell measured.
 *
 * @param error half the width of the throughput's 99.9% confidence interval
 * @param commands {@code commandsPerOperation}, by command
 * @param compilerShare the time spent compiling during the measurement, over its length
 */
public record Figures(
        double operationsPerSecond,
        double error,
        Latency acquireMicros,
        double commandsPerOperation,
        Map<String, Double> commands,
        double warmUpSeconds,
        double compilerShare) {

    /** Percentiles, and the number of acquisitions behind them. */
    public record Latency(double p50, double p99, double p999, long samples) {}
}
