package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.CellRunner;
import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.report.BenchTables;
import io.holdfast.bench.report.Numbers;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Results;
import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.Candidates;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Benchmark cells that are yet to be measured. */
record BenchPlan(List<Cell> cells, Effort effort) {

    static List<Candidate> defaultCandidates() {
        return Stream.of("jedis", "lettuce", "redisson-adapter", BenchRow.BASELINE)
                .map(Candidates::byId)
                .toList();
    }

    static BenchPlan full() {
        return new BenchPlan(
                Cell.combine(
                        defaultCandidates(),
                        List.of(Layout.values()),
                        List.of(Workload.values()),
                        List.of(Duration.ZERO)),
                Effort.FULL);
    }

    /** Every workload on one server, and one thread on the other topologies. */
    static BenchPlan quick() {
        return new BenchPlan(
                full().cells.stream()
                        .filter(cell -> cell.layout() == Layout.SINGLE || cell.workload() == Workload.ALONE)
                        .toList(),
                Effort.QUICK);
    }

    /** Measures each cell, saving after every one, and prints the table. Returns false if any failed. */
    boolean run(Output output, Duration afterwards) throws IOException, InterruptedException {
        Duration guess = effort.perCell().multipliedBy(cells.size());
        Progress progress =
                new Progress(output.progress(), System::nanoTime, "Benchmarks", cells.size(), guess, afterwards);
        Results.Method method = new Results.Method(
                effort.forks(),
                effort.warmUpLimit().toMillis(),
                Effort.ITERATIONS,
                effort.measurement().toMillis());
        CellRunner runner = new CellRunner(effort, effort.patience());
        List<BenchRow> rows = new ArrayList<>();
        for (Cell cell : cells) {
            BenchRow row = runner.run(cell);
            rows.add(row);
            output.save(results -> results.with(
                    new Results.Benchmarks(output.run(), method, cells.size(), BenchRow.withRatios(rows))));
            progress.finished(describe(row));
        }
        output.tables().println();
        output.tables().println(BenchTables.figures(BenchRow.withRatios(rows)).toText());
        BenchTables.coldBaseline(rows).ifPresent(output.tables()::println);
        return rows.stream().allMatch(row -> row.failure() == null);
    }

    private static String describe(BenchRow row) {
        return row.candidate() + ", " + BenchTables.place(row.setting()) + ", "
                + row.setting().workload() + ": "
                + (row.figures() == null
                        ? "FAILED. " + row.failure()
                        : Numbers.whole(row.figures().operationsPerSecond()) + " ops/s");
    }
}
