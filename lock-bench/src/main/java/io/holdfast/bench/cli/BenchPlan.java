package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Job;
import io.holdfast.bench.measure.Schedule;
import io.holdfast.bench.measure.Session;
import io.holdfast.bench.report.BenchTables;
import io.holdfast.bench.report.Numbers;
import io.holdfast.bench.report.SpeedSections;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.Run;
import io.holdfast.candidates.Feature;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Benchmark cells that are yet to be measured.
 *
 * @param usual the effort from which those of the jobs derive
 */
record BenchPlan(List<Job> jobs, Effort usual) {

    List<Cell> cells() {
        return jobs.stream().map(Job::cell).toList();
    }

    /** How long it takes if every warm-up runs to its limit. */
    Duration guess() {
        return Schedule.of(jobs).stream().map(Schedule.Step::guess).reduce(Duration.ZERO, Duration::plus);
    }

    /** Measures each cell, saving after every fork, and prints the tables. Returns false if any failed. */
    boolean run(Output output, Duration afterwards) throws IOException, InterruptedException {
        List<Schedule.Step> steps = Schedule.of(jobs);
        Progress progress = new Progress(
                output.progress(), System::nanoTime, "Benchmarks", "step", steps.size(), guess(), afterwards);
        Map<Job, BenchRow> rows = new HashMap<>();
        for (Job job : jobs) {
            Cell cell = job.cell();
            cell.lack().ifPresent(lack -> rows.put(job, BenchRow.lacking(cell.candidate().id(), cell.setting(), lack)));
        }
        try (Session session = new Session()) {
            for (Schedule.Step step : steps) {
                if (step instanceof Schedule.Rehearsal rehearsal) {
                    session.rehearse(rehearsal);
                    progress.finished(rehearsal.candidate() + ": a new JVM is ready", step.guess());
                } else if (step instanceof Schedule.Timing timing) {
                    BenchRow row = session.measure(timing.job());
                    rows.put(timing.job(), row);
                    output.save(results -> results.with(stored(output.run(), rows)));
                    progress.finished(describe(row), step.guess());
                }
            }
        }
        output.tables().print(SpeedSections.toText(stored(output.run(), rows)));
        output.tables().flush();
        return rows.values().stream().allMatch(row -> row.failure() == null);
    }

    private Results.Benchmarks stored(Run run, Map<Job, BenchRow> rows) {
        Map<String, String> guarantees = new LinkedHashMap<>();
        Map<String, String> tags = new LinkedHashMap<>();
        for (Cell cell : cells()) {
            guarantees.put(cell.candidate().id(), cell.candidate().guarantee());
            tags.put(cell.candidate().id(), Feature.tag(cell.candidate().features()));
        }
        int forksLeft = rows.entrySet().stream()
                .filter(row -> row.getValue().figures() != null)
                .mapToInt(row -> row.getKey().effort().forks() - forksOf(row.getValue()).size())
                .sum();
        return new Results.Benchmarks(
                run,
                new Results.Method(
                        jobs.stream().mapToInt(job -> job.effort().forks()).max().orElseThrow(),
                        usual.warmUpLimit().toMillis(),
                        usual.cellWarmUpLimit().toMillis(),
                        Effort.ITERATIONS,
                        usual.measurement().toMillis()),
                guarantees,
                tags,
                jobs.size(),
                forksLeft == 0 ? null : forksLeft,
                BenchRow.withRatios(
                        jobs.stream().map(rows::get).filter(Objects::nonNull).toList()));
    }

    private static List<Figures.Fork> forksOf(BenchRow row) {
        return row.figures() == null ? List.of() : row.figures().forksOrNone();
    }

    private static String describe(BenchRow row) {
        String cell = row.candidate() + ", " + BenchTables.place(row.setting()) + ", " + BenchTables.load(row.setting());
        List<Figures.Fork> forks = forksOf(row);
        if (forks.isEmpty()) {
            return cell + (row.failure() == null ? ": overloaded. " + row.overload() : ": FAILED. " + row.failure());
        }
        Figures.Fork last = forks.get(forks.size() - 1);
        return cell + ": " + Numbers.whole(last.mean()) + " ops/s" + (last.steady() ? "" : ", not steady");
    }
}
