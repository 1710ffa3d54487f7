package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.ForkResults;
import io.holdfast.bench.measure.Job;
import io.holdfast.bench.measure.OwnRedis;
import io.holdfast.bench.measure.OwnRedisRun;
import io.holdfast.bench.measure.Schedule;
import io.holdfast.bench.measure.ScheduleRunner;
import io.holdfast.bench.report.BenchTables;
import io.holdfast.bench.report.Numbers;
import io.holdfast.bench.report.SpeedSections;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.CellLogs;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.Setting;
import io.holdfast.candidates.Feature;
import io.holdfast.cli.support.BadInput;
import io.holdfast.cli.support.Escapes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Measures the cells of a plan, saving after every fork. */
final class BenchRun {
    private final BenchPlan plan;
    private final Output output;
    private final Checkpoint checkpoint;
    private final Map<Job, BenchRow> rows = new HashMap<>();

    /** The first is the run that began these results. Each further one has replaced some parts. */
    private final List<Run> runs = new ArrayList<>();

    BenchRun(BenchPlan plan, Output output, Checkpoint checkpoint) {
        this.plan = plan;
        this.output = output;
        this.checkpoint = checkpoint;
    }

    /** Prints the tables. Returns false if a cell failed. {@code afterwards} is what the command has still to do then. */
    boolean measure(Duration afterwards) throws IOException, InterruptedException {
        return measure(plan, afterwards);
    }

    /** As {@link #measure}, on the user's server. Throws if keys are left there, so that the run can be resumed. */
    boolean measureOn(OwnRedis redis) throws IOException, InterruptedException {
        ForkResults forkResults = forkResults(plan);
        checkpoint.keepMark();
        OwnRedisRun ownRedisRun = new OwnRedisRun(
                redis, checkpoint.mark(), forkResults, line -> output.progress().println(Escapes.line(line)));
        try (ownRedisRun) {
            takeSteps(plan, Duration.ZERO, forkResults, ownRedisRun.runner());
        }
        boolean passed = conclude();
        if (!ownRedisRun.isClean()) {
            throw new IOException("The results are saved, but keys may be left on the server.");
        }
        return passed;
    }

    /** As {@link #measure}, for these parts. The other parts stay as the folder has them. */
    boolean measureParts(List<String> parts) throws IOException, InterruptedException {
        BenchPlan due = plan.only(parts);
        Results.Benchmarks earlier = output.folder().results().benchmarks();
        if (earlier != null) {
            if (earlier.planned() != plan.jobs().size() || !earlier.method().equals(plan.method())) {
                throw new BadInput("The folder has benchmarks of another selection, or with other times, which --part"
                        + " must not mix with its own. Choose another folder.");
            }
            runs.add(earlier.run());
            runs.addAll(earlier.rerunsOrNone());
            for (Job job : plan.jobs()) {
                BenchRow row = BenchRow.find(
                        earlier.cells(), job.cell().candidate().id(), job.cell().setting());
                if (row != null && !due.jobs().contains(job)) {
                    rows.put(job, row);
                }
            }
        }
        return measure(due, Duration.ZERO);
    }

    private boolean measure(BenchPlan due, Duration afterwards) throws IOException, InterruptedException {
        ForkResults forkResults = forkResults(due);
        try (ScheduleRunner runner = new ScheduleRunner(forkResults)) {
            takeSteps(due, afterwards, forkResults, runner);
        }
        return conclude();
    }

    /** The forks that are already measured: those of an interrupted run, if this one resumes it. */
    private ForkResults forkResults(BenchPlan due) throws IOException {
        // An interrupted part is among the folder's runs already.
        runs.removeIf(run -> run.date().equals(checkpoint.run().date())
                && run.command().equals(checkpoint.run().command()));
        runs.add(checkpoint.run());
        ForkResults forkResults = ForkResults.resuming(due.jobs(), checkpoint.benchmarks());
        for (Job job : due.jobs()) {
            Cell cell = job.cell();
            Optional<BenchRow> earlier = forkResults.rowOf(job);
            if (earlier.isPresent()) {
                rows.put(job, withLog(earlier.get(), forkResults.logOf(job)));
            }
            cell.lack()
                    .ifPresent(lack ->
                            rows.put(job, BenchRow.lacking(cell.candidate().id(), cell.setting(), lack)));
        }
        return forkResults;
    }

    private void takeSteps(BenchPlan due, Duration afterwards, ForkResults forkResults, ScheduleRunner runner)
            throws IOException, InterruptedException {
        List<Schedule.Step> steps = Schedule.remaining(due.jobs(), forkResults);
        Progress progress = new Progress(
                output.progress(),
                System::nanoTime,
                "Benchmarks",
                "step",
                steps.size(),
                Schedule.estimate(steps),
                afterwards);
        long start = System.nanoTime();
        boolean timeUp = false;
        for (int i = 0; i < steps.size(); i++) {
            Schedule.Step step = steps.get(i);
            if (!timeUp && step.estimate().plusNanos(System.nanoTime() - start).compareTo(due.limit()) > 0) {
                timeUp = true;
                output.progress().println("The time for benchmarks is up. Only cells with several forks still run.");
            }
            if (!timeUp || !BenchPlan.mayDrop(step)) {
                progress.finished(take(step, runner, forkResults), step.estimate());
            }
            if (!Schedule.needJvmOf(step, steps.subList(i + 1, steps.size()))) {
                runner.retire(step.jvm());
            }
        }
    }

    private boolean conclude() throws IOException {
        output.save(results -> results.with(stored()));
        output.tables().print(SpeedSections.toText(stored()));
        checkpoint.run().caveats().forEach(output.tables()::println);
        output.tables().flush();
        return rows.values().stream().allMatch(row -> row.failure() == null);
    }

    /** Runs one step, and returns a line about it for the progress output. */
    private String take(Schedule.Step step, ScheduleRunner runner, ForkResults forkResults)
            throws IOException, InterruptedException {
        if (step instanceof Schedule.Rehearsal rehearsal) {
            runner.rehearse(rehearsal);
            return rehearsal.jvm() + ": a new JVM is ready";
        }
        Job job = ((Schedule.Timing) step).job();
        BenchRow row = withLog(runner.measure(job), forkResults.logOf(job));
        rows.put(job, row);
        checkpoint.keepBenchmarks(forkResults.measured());
        output.save(results -> results.with(stored()));
        return describe(row) + output.whereIs(row.log());
    }

    private BenchRow withLog(BenchRow row, Optional<String> log) throws IOException {
        return log.isEmpty()
                ? row
                : row.withLog(CellLogs.keep(
                        output.folder().path(), row.candidate(), row.setting().workload(), log.get()));
    }

    private Results.Benchmarks stored() {
        Map<String, String> guarantees = new LinkedHashMap<>();
        Map<String, String> tags = new LinkedHashMap<>();
        for (Cell cell : plan.cells()) {
            guarantees.put(cell.candidate().id(), cell.candidate().guarantee());
            tags.put(cell.candidate().id(), Feature.tag(cell.candidate().features()));
        }
        int forksLeft = rows.entrySet().stream()
                .filter(row -> row.getValue().figures() != null)
                .mapToInt(row ->
                        row.getKey().effort().forks() - forksOf(row.getValue()).size())
                .sum();
        return new Results.Benchmarks(
                runs.get(0),
                runs.size() == 1 ? null : List.copyOf(runs.subList(1, runs.size())),
                plan.method(),
                guarantees,
                tags,
                plan.jobs().size(),
                forksLeft == 0 ? null : forksLeft,
                BenchRow.withRatios(bySetting()));
    }

    /** Groups the rows by setting, so that those which can be compared are next to each other. */
    private List<BenchRow> bySetting() {
        List<Setting> settings =
                plan.cells().stream().map(Cell::setting).distinct().toList();
        return plan.jobs().stream()
                .map(rows::get)
                .filter(Objects::nonNull)
                .sorted(Comparator.comparingInt(row -> settings.indexOf(row.setting())))
                .toList();
    }

    private static List<Figures.Fork> forksOf(BenchRow row) {
        return row.figures() == null ? List.of() : row.figures().forksOrNone();
    }

    private static String describe(BenchRow row) {
        String cell =
                row.candidate() + ", " + BenchTables.place(row.setting()) + ", " + BenchTables.load(row.setting());
        if (row.failure() != null) {
            return cell + ": FAILED. " + row.failure();
        }
        List<String> words = new ArrayList<>();
        List<Figures.Fork> forks = forksOf(row);
        if (!forks.isEmpty()) {
            Figures.Fork last = forks.get(forks.size() - 1);
            words.add(Numbers.whole(last.mean()) + " ops/s" + (last.steady() ? "" : ", not steady"));
        }
        words.addAll(serviceOf(row.figures()));
        if (row.overload() != null) {
            words.add("overloaded. " + row.overload());
        }
        return cell + ": " + String.join(", ", words);
    }

    private static List<String> serviceOf(@Nullable Figures figures) {
        Figures.Service service = figures == null ? null : figures.service();
        if (figures == null || service == null) {
            return List.of();
        }
        return List.of(
                "p99 " + Numbers.whole(figures.acquireMicros().p99()) + " us",
                Numbers.whole((double) service.timeouts()) + " timeouts");
    }
}
