package io.holdfast.bench.measure;

import java.time.Duration;

/**
 * How long each cell is run.
 *
 * @param warmUpLimit the warm-up ends sooner if the JIT compiler goes quiet
 * @param measurement the timed part of each fork, which is split into {@link #ITERATIONS}
 */
public record Effort(Duration warmUpLimit, Duration measurement, int forks) {
    public static final int ITERATIONS = 10;
    public static final Effort QUICK = new Effort(Duration.ofSeconds(10), Duration.ofSeconds(2), 1);
    public static final Effort FULL = new Effort(Duration.ofSeconds(30), Duration.ofSeconds(4), 1);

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
        return warmUp.plus(measurement).plus(OVERHEAD).multipliedBy(forks);
    }

    /** A cell that takes this long has hung, even on a busy machine. */
    public Duration patience() {
        return perCell(warmUpLimit).multipliedBy(2).plusSeconds(60L * forks);
    }
}
