package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.CellRunner;
import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.report.BenchTables;
import io.holdfast.bench.report.Numbers;
import io.holdfast.bench.report.Table;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Results;
import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.Candidates;
import io.holdfast.candidates.LockKind;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Benchmark cells that are yet to be measured. */
record BenchPlan(List<Cell> cells, Effort effort) {

    static List<Candidate> defaultCandidates() {
        return Stream.of("jedis", "lettuce", "redisson-adapter", BenchRow.BASELINE)
                .map(Candidates::byId)
                .toList();
    }

    /** The plain lock on every topology, and the other kinds on one server. */
    static BenchPlan full() {
        return new BenchPlan(
                Cell.combine(defaultCandidates(), List.of(Layout.values()), Workload.choices(), List.of(Duration.ZERO))
                        .stream()
                        .filter(cell -> cell.layout() == Layout.SINGLE || isPlain(cell.workload()))
                        .toList(),
                Effort.FULL);
    }

    /** One thread for every candidate and topology. The plain lock under 32 threads on one server, for two of them. */
    static BenchPlan quick() {
        return new BenchPlan(full().cells.stream().filter(BenchPlan::isQuick).toList(), Effort.QUICK);
    }

    private static boolean isQuick(Cell cell) {
        if (cell.workload() == Workload.ALONE) {
            return true;
        }
        String candidate = cell.candidate().id();
        boolean comparedInGoals = candidate.equals("jedis") || candidate.equals(BenchRow.BASELINE);
        boolean busy = cell.workload() == Workload.MANY_NAMES || cell.workload() == Workload.HOT_THREADS;
        return cell.layout() == Layout.SINGLE && busy && comparedInGoals;
    }

    private static boolean isPlain(Workload workload) {
        return workload.kind() == LockKind.PLAIN && workload != Workload.ONE_LOCK;
    }

    /** How long it takes if every warm-up runs to its limit. */
    Duration guess() {
        return cells.stream().map(effort::guess).reduce(Duration.ZERO, Duration::plus);
    }

    /** Measures each cell, saving after every one, and prints the table. Returns false if any failed. */
    boolean run(Output output, Duration afterwards) throws IOException, InterruptedException {
        int toMeasure =
                (int) cells.stream().filter(cell -> cell.lack().isEmpty()).count();
        Progress progress =
                new Progress(output.progress(), System::nanoTime, "Benchmarks", toMeasure, guess(), afterwards);
        Results.Method method = new Results.Method(
                effort.forks(),
                effort.warmUpLimit().toMillis(),
                Effort.ITERATIONS,
                effort.measurement().toMillis());
        Map<String, String> guarantees = new LinkedHashMap<>();
        cells.forEach(
                cell -> guarantees.put(cell.candidate().id(), cell.candidate().guarantee()));
        List<BenchRow> rows = new ArrayList<>();
        for (Cell cell : cells) {
            BenchRow row = new CellRunner(effort, effort.patience(cell)).run(cell);
            rows.add(row);
            output.save(results -> results.with(
                    new Results.Benchmarks(output.run(), method, guarantees, cells.size(), BenchRow.withRatios(rows))));
            if (row.lack() == null) {
                progress.finished(describe(row));
            }
        }
        output.tables().println();
        List<BenchRow> compared = BenchRow.withRatios(rows);
        for (Table table : List.of(
                BenchTables.figures(compared),
                BenchTables.costs(compared),
                BenchTables.arrivals(compared),
                BenchTables.counts(compared),
                BenchTables.lacks(compared))) {
            if (!table.isEmpty()) {
                output.tables().println(table.toText());
            }
        }
        BenchTables.coldBaseline(rows).ifPresent(output.tables()::println);
        return rows.stream().allMatch(row -> row.failure() == null);
    }

    private static String describe(BenchRow row) {
        return row.candidate() + ", " + BenchTables.place(row.setting()) + ", "
                + BenchTables.load(row.setting()) + ": "
                + (row.figures() == null
                        ? "FAILED. " + row.failure()
                        : Numbers.whole(row.figures().operationsPerSecond()) + " ops/s");
    }
}
