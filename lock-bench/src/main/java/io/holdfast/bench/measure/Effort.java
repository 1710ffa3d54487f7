package io.holdfast.bench.measure;

import java.time.Duration;
import java.util.List;

/**
 * How long each cell is run.
 *
 * @param warmUpLimit the warm-up ends sooner if the JIT compiler goes quiet
 * @param measurement the timed part of each fork, which is split into {@link #ITERATIONS}
 * @param rates the arrivals per second of each open-loop run that follows, for as long again
 */
public record Effort(Duration warmUpLimit, Duration measurement, int forks, List<Integer> rates) {
    public static final int ITERATIONS = 10;
    public static final Effort QUICK = new Effort(Duration.ofSeconds(10), Duration.ofSeconds(2), 1, List.of());
    public static final Effort FULL = new Effort(Duration.ofSeconds(45), Duration.ofSeconds(4), 1, List.of());

    /** Starting a JVM, servers and clients, the waits around each iteration, counting commands, and ending it all. */
    private static final Duration OVERHEAD = Duration.ofSeconds(5);

    /** The stock workloads spend their time waiting, so compiled code changes little. */
    Duration warmUpLimit(Workload workload) {
        return workload.hasCounts() ? warmUpLimit.dividedBy(3) : warmUpLimit;
    }

    /** A first guess, for showing the time left. */
    public Duration guess(Cell cell) {
        return cell.lack().isPresent() ? Duration.ZERO : perCell(warmUpLimit(cell.workload()));
    }

    private Duration perCell(Duration warmUp) {
        return warmUp.plus(measurement.multipliedBy(1L + rates.size()))
                .plus(OVERHEAD)
                .multipliedBy(forks);
    }

    /** A cell that takes this long has hung, even on a busy machine. */
    public Duration patience(Cell cell) {
        Duration slack = Duration.ofSeconds(60).plusMillis(2L * cell.variation().held());
        return perCell(warmUpLimit).multipliedBy(2).plus(slack.multipliedBy(forks));
    }
}
