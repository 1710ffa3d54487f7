package io.holdfast.bench.report;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The tables of the benchmarks. */
public final class BenchTables {
    private static final String NONE = "-";
    private static final double COLD_COMPILER_SHARE = 0.25;

    /** A ratio to Redisson that the jedis backend aims for on loopback. */
    private record Goal(String topology, String workload, double ratio) {}

    private static final String GOAL_CANDIDATE = "jedis";
    private static final List<Goal> GOALS = List.of(
            new Goal("single", "alone", 1.5),
            new Goal("single", "many-names", 3),
            new Goal("single", "hot-clients", 3),
            new Goal("single", "hot-threads", 3),
            new Goal("five-master", "alone", 4));

    private BenchTables() {}

    public static Table figures(List<BenchRow> rows) {
        return table(
                rows,
                List.of("ops/s", "error", "vs redisson", "p50 us", "p99 us", "p99.9 us", "cmds/op"),
                (row, figures) -> List.of(
                        Numbers.whole(figures.operationsPerSecond()),
                        Numbers.whole(figures.error()),
                        ratio(row),
                        Numbers.whole(figures.acquireMicros().p50()),
                        Numbers.whole(figures.acquireMicros().p99()),
                        Numbers.whole(figures.acquireMicros().p999()),
                        Numbers.hundredths(figures.commandsPerOperation())));
    }

    /** A warning, if a ratio rests on a Redisson that was timed while it was still being compiled. */
    public static Optional<String> coldBaseline(List<BenchRow> rows) {
        long cold = rows.stream()
                .filter(row -> row.candidate().equals(BenchRow.BASELINE))
                .filter(row -> row.figures() != null && row.figures().compilerShare() > COLD_COMPILER_SHARE)
                .count();
        return cold == 0
                ? Optional.empty()
                : Optional.of(
                        "Redisson was not fully warm in " + cold + " of its cells, so the ratios there flatter the "
                                + "others. A longer warm-up corrects that: see bench --warm-up.");
    }

    /** What lets a reader judge the figures: how warm each cell was, and what it sent. */
    static Table conditions(List<BenchRow> rows) {
        return table(
                rows,
                List.of("warm-up s", "compiling", "samples", "commands per operation"),
                (row, figures) -> List.of(
                        Numbers.whole(figures.warmUpSeconds()),
                        Numbers.percent(figures.compilerShare()),
                        Numbers.whole((double) figures.acquireMicros().samples()),
                        figures.commands().entrySet().stream()
                                .map(sent -> sent.getKey() + " " + Numbers.hundredths(sent.getValue()))
                                .collect(Collectors.joining(", "))));
    }

    static Table failures(List<BenchRow> rows) {
        Table table = new Table(4, List.of("topology", "workload", "candidate", "what happened"));
        for (BenchRow row : rows) {
            if (row.failure() != null) {
                table.add(List.of(place(row.setting()), row.setting().workload(), row.candidate(), row.failure()));
            }
        }
        return table;
    }

    static Table goals(List<BenchRow> rows) {
        Table table = new Table(2, List.of("topology", "workload", "goal", "measured"));
        for (Goal goal : GOALS) {
            rows.stream()
                    .filter(row -> row.candidate().equals(GOAL_CANDIDATE)
                            && row.setting().equals(new Setting(goal.topology, goal.workload, 0))
                            && row.ratioToRedisson() != null)
                    .forEach(row -> table.add(
                            List.of(goal.topology, goal.workload, Numbers.hundredths(goal.ratio) + "x", ratio(row))));
        }
        return table;
    }

    /** The topology, with the added delay if there is one. */
    public static String place(Setting setting) {
        return setting.rttMicros() == 0
                ? setting.topology()
                : setting.topology() + " +" + Numbers.thousandths(setting.rttMicros()) + "ms";
    }

    private static String ratio(BenchRow row) {
        return row.ratioToRedisson() == null ? NONE : Numbers.hundredths(row.ratioToRedisson()) + "x";
    }

    private interface Columns {
        List<String> of(BenchRow row, Figures figures);
    }

    private static Table table(List<BenchRow> rows, List<String> headings, Columns columns) {
        List<String> all = new ArrayList<>(List.of("topology", "workload", "candidate"));
        all.addAll(headings);
        Table table = new Table(all.size() - headings.size(), all);
        for (BenchRow row : rows) {
            List<String> cells =
                    new ArrayList<>(List.of(place(row.setting()), row.setting().workload(), row.candidate()));
            if (row.figures() == null) {
                cells.add("failed");
                cells.addAll(Collections.nCopies(headings.size() - 1, NONE));
            } else {
                cells.addAll(columns.of(row, row.figures()));
            }
            table.add(cells);
        }
        return table;
    }
}
