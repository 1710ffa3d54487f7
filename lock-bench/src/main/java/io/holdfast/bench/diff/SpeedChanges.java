package io.holdfast.bench.diff;

import io.holdfast.bench.diff.FigureChange.Estimate;
import io.holdfast.bench.report.BenchTables;
import io.holdfast.bench.report.Numbers;
import io.holdfast.bench.report.Table;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** How two sets of benchmarks differ. */
record SpeedChanges(List<BenchRow> before, List<BenchRow> after) {
    private static final String MEASURED = "measured";
    private static final List<String> HEADINGS = List.of("workload", "candidate", "figure", "A", "B", "change");
    private static final int TEXT_COLUMNS = 3;

    List<Pair<BenchRow>> common() {
        return Pair.match(before, after, SpeedChanges::keyOf);
    }

    /** How many cells have a figure that is slower beyond its error, or no longer have figures. */
    long slower() {
        return common().stream()
                .filter(cell -> figuresOf(cell).anyMatch(FigureChange::isSlower)
                        || (isMeasured(cell.before()) && !isMeasured(cell.after())))
                .count();
    }

    long missing() {
        return Pair.unmatched(before, after, SpeedChanges::keyOf).stream()
                .filter(SpeedChanges::isMeasured)
                .count();
    }

    boolean hasSingleForks() {
        return common().stream()
                .flatMap(cell -> Stream.of(cell.before(), cell.after()))
                .anyMatch(row ->
                        row.figures() != null && row.figures().forksOrNone().size() < 2);
    }

    /** The figures that moved beyond their error, and the cells that gained or lost their figures. */
    Table table() {
        Table table = new Table(TEXT_COLUMNS, HEADINGS);
        for (Pair<BenchRow> cell : common()) {
            String was = stateOf(cell.before());
            String is = stateOf(cell.after());
            if (!was.equals(is)) {
                table.add(List.of(testOf(cell.after()), cell.after().candidate(), "outcome", was, is, ""));
            }
            figuresOf(cell)
                    .filter(FigureChange::isBeyondError)
                    .forEach(change -> table.add(rowOf(change, change.isSlower() ? " slower" : " faster")));
        }
        return table;
    }

    /** The figures that have no error to be judged by. */
    Table unjudged() {
        Table table = new Table(TEXT_COLUMNS, HEADINGS);
        common().stream()
                .flatMap(SpeedChanges::figuresOf)
                .filter(change -> !change.isJudged())
                .forEach(change -> table.add(rowOf(change, "")));
        return table;
    }

    Stream<LoneCell> lone() {
        return Stream.concat(lone("A", before, after), lone("B", after, before));
    }

    private static Stream<LoneCell> lone(String file, List<BenchRow> cells, List<BenchRow> others) {
        return Pair.unmatched(cells, others, SpeedChanges::keyOf).stream()
                .filter(cell -> cell.lack() == null)
                .map(cell -> new LoneCell(file, testOf(cell), cell.candidate()));
    }

    private static Stream<FigureChange> figuresOf(Pair<BenchRow> cell) {
        Figures was = cell.before().figures();
        Figures is = cell.after().figures();
        return was != null && is != null && isMeasured(cell.before()) && isMeasured(cell.after())
                ? FigureChange.allOf(cell.after(), was, is).stream()
                : Stream.empty();
    }

    private static List<String> rowOf(FigureChange change, String direction) {
        double ratio = change.after().value() / change.before().value();
        String percent = Double.isFinite(ratio) ? String.format(Locale.ROOT, "%+.0f%%", 100 * (ratio - 1)) : "";
        return List.of(
                testOf(change.cell()),
                change.cell().candidate(),
                change.figure(),
                shown(change.before()),
                shown(change.after()),
                (percent + direction).strip());
    }

    private static String shown(Estimate estimate) {
        Double error = estimate.error();
        return Numbers.whole(estimate.value()) + (error == null ? "" : " +-" + Numbers.whole(error));
    }

    private static boolean isMeasured(BenchRow row) {
        return stateOf(row).equals(MEASURED);
    }

    /** The figures of an overloaded cell are those of the load that was left, so they are compared with nothing. */
    private static String stateOf(BenchRow row) {
        if (row.overload() != null) {
            return "overloaded";
        }
        if (row.lack() != null) {
            return "no such lock";
        }
        return row.figures() == null ? "failed" : MEASURED;
    }

    private static String testOf(BenchRow row) {
        return BenchTables.load(row.setting()) + " on " + BenchTables.place(row.setting());
    }

    private static Object keyOf(BenchRow row) {
        return List.of(row.setting(), row.candidate());
    }
}
