package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Job;
import io.holdfast.bench.measure.Schedule;
import io.holdfast.bench.results.Results;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * Benchmark cells that are yet to be measured.
 *
 * @param usual the effort from which those of the jobs derive
 * @param limit after this time, only cells that have no fork yet are still run
 */
record BenchPlan(List<Job> jobs, Effort usual, Duration limit) {

    BenchPlan(List<Job> jobs, Effort usual) {
        this(jobs, usual, ChronoUnit.FOREVER.getDuration());
    }

    List<Cell> cells() {
        return jobs.stream().map(Job::cell).toList();
    }

    List<String> parts() {
        return jobs.stream().map(BenchPlan::partOf).distinct().toList();
    }

    BenchPlan only(List<String> parts) {
        return new BenchPlan(
                jobs.stream().filter(job -> parts.contains(partOf(job))).toList(), usual, limit);
    }

    private static String partOf(Job job) {
        return Part.of(job.cell().setting());
    }

    /** How long it takes if every warm-up runs to its limit. */
    Duration guess() {
        return Schedule.guess(Schedule.of(jobs));
    }

    Results.Method method() {
        return new Results.Method(
                jobs.stream().mapToInt(job -> job.effort().forks()).max().orElseThrow(),
                usual.warmUpLimit().toMillis(),
                usual.cellWarmUpLimit().toMillis(),
                Effort.ITERATIONS,
                usual.measurement().toMillis());
    }
}
