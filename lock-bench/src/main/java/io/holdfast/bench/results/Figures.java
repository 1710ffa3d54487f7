package io.holdfast.bench.results;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one cell measured.
 *
 * @param operationsPerSecond the mean of all iterations of all forks
 * @param error half its 95% confidence interval, or the distance to the farthest fork's mean if that is more
 * @param commandsPerOperation null for a lock that is not on Redis
 * @param commands {@code commandsPerOperation}, by command
 * @param compilerShare the time spent compiling during the measurement, over its length
 * @param counts null unless the workload counts the whole product
 * @param arrivals null unless fixed arrival rates were asked for
 * @param forks in the order of the rounds, so that those of two cells with as many forks pair up
 * @param service null unless the workload is {@code orders} or {@code fresh-names}
 */
public record Figures(
        double operationsPerSecond,
        double error,
        Latency acquireMicros,
        @Nullable Double commandsPerOperation,
        Map<String, Double> commands,
        double warmUpSeconds,
        double compilerShare,
        @Nullable Counts counts,
        @Nullable Cost cost,
        @Nullable List<Arrivals> arrivals,
        @Nullable List<Fork> forks,
        @Nullable Service service) {

    public @Nullable Double redisCpuMicros() {
        return cost == null ? null : cost.redisCpuMicros;
    }

    public @Nullable Double allocatedBytes() {
        return cost == null ? null : cost.allocatedBytes;
    }

    public List<Fork> forksOrNone() {
        return forks == null ? List.of() : forks;
    }

    /**
     * The timing in one JVM.
     *
     * @param iterations for each, the operations that ended in it over its length in seconds
     * @param steady false if the warm-up ended only because of its limit
     */
    public record Fork(List<Double> iterations, double warmUpSeconds, boolean steady, double compilerShare) {
        public double mean() {
            return iterations.stream()
                    .mapToDouble(Double::doubleValue)
                    .average()
                    .orElseThrow();
        }
    }

    /** Percentiles, and the number of acquisitions behind them. */
    public record Latency(double p50, double p99, double p999, long samples) {}

    /**
     * What one operation cost, and how evenly the threads shared the operations.
     *
     * @param redisCpuMicros on all data servers together; null for a lock that is not on Redis
     * @param allocatedBytes by all threads of the clients' JVM
     * @param fairness the slowest thread's turns over the fastest's; null for one thread
     * @param busMessages published messages that the nodes of a Redis Cluster sent each other; null elsewhere
     */
    public record Cost(
            @Nullable Double redisCpuMicros,
            double allocatedBytes,
            @Nullable Double fairness,
            @Nullable Double busMessages) {
        /** Outside a Redis Cluster. */
        public Cost(@Nullable Double redisCpuMicros, double allocatedBytes, @Nullable Double fairness) {
            this(redisCpuMicros, allocatedBytes, fairness, null);
        }
    }

    /**
     * Callers that came at a fixed rate, whether or not earlier ones had been served.
     *
     * @param unserved how many were due but had not begun when the run ended
     * @param acquireMicros from the intended start; for the unserved, until the end
     */
    public record Arrivals(int perSecond, long unserved, Latency acquireMicros) {}

    /**
     * How well the callers of a workload with a timeout were served.
     *
     * @param timeouts how many of the {@link Latency#samples} did not have the lock within the timeout; they are in the
     *     percentiles, with their wait
     * @param p99ErrorMicros the distance from the p99 of all forks to the farthest fork's own; null for one fork
     * @param highestRate null if it was not searched for
     */
    public record Service(
            long timeouts,
            @Nullable Double p99ErrorMicros,
            @Nullable HighestRate highestRate) {}

    /**
     * The highest rate of arrivals at which 99% of the callers had the lock within {@code p99Micros}.
     *
     * @param perSecond the mean of the searches; zero if even the lowest rate that was tried was too high
     * @param error the last step of the search, or the distance to the farthest search's result if that is more
     * @param searches how many forks searched; with one, the error says nothing of how much a second would differ
     */
    public record HighestRate(long p99Micros, double perSecond, double error, int searches) {}

    /** How many counts of the whole product were made. If one waits until the next is due, that next one is missed. */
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
