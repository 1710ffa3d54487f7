package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Job;
import io.holdfast.bench.measure.Schedule;
import io.holdfast.bench.results.Results;
import io.holdfast.candidates.Candidate;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/**
 * Benchmark cells that are yet to be measured.
 *
 * @param usual the effort from which those of the jobs derive
 * @param limit after this time, only the cells with several forks are still run
 */
record BenchPlan(List<Job> jobs, Effort usual, Duration limit) {

    private static final Duration NO_LIMIT = ChronoUnit.FOREVER.getDuration();

    BenchPlan(List<Job> jobs, Effort usual) {
        this(jobs, usual, NO_LIMIT);
    }

    List<Cell> cells() {
        return jobs.stream().map(Job::cell).toList();
    }

    /** Each added lock runs beside {@code jedis} in every cell whose workload is not varied, and gets time for that. */
    BenchPlan with(List<Candidate> added) {
        List<Job> all = new ArrayList<>();
        List<Job> further = new ArrayList<>();
        for (Job job : jobs) {
            all.add(job);
            Cell model = job.cell();
            if (!model.candidate().id().equals("jedis") || model.setting().variation() != null) {
                continue;
            }
            for (Candidate lock : added) {
                if (lock.supports(model.layout())) {
                    Job beside = new Job(Cell.of(lock, model.setting()), job.effort());
                    all.add(beside);
                    further.add(beside);
                }
            }
        }
        return new BenchPlan(
                all, usual, limit.equals(NO_LIMIT) ? limit : limit.plus(Schedule.estimate(Schedule.of(further))));
    }

    List<String> parts() {
        return jobs.stream().map(BenchPlan::partOf).distinct().toList();
    }

    BenchPlan only(List<String> parts) {
        return new BenchPlan(
                jobs.stream().filter(job -> parts.contains(partOf(job))).toList(), usual, limit);
    }

    private static String partOf(Job job) {
        return PlanPart.of(job.cell().setting());
    }

    /** Whether the step is dropped once the time is up. */
    static boolean mayDrop(Schedule.Step step) {
        return step instanceof Schedule.Timing timing && timing.job().effort().forks() == 1;
    }

    /** The estimated time, if every warm-up runs to its limit. */
    Duration estimate() {
        return Schedule.estimate(Schedule.of(jobs));
    }

    Results.Method method() {
        return new Results.Method(
                jobs.stream().mapToInt(job -> job.effort().forks()).max().orElse(usual.forks()),
                usual.warmUpLimit().toMillis(),
                usual.cellWarmUpLimit().toMillis(),
                Effort.ITERATIONS,
                usual.measurement().toMillis());
    }
}
