package io.holdfast.bench.report;

import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.Variation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables of the benchmarks. */
public final class BenchTables {
    private static final String NONE = "-";
    private static final double COLD_COMPILER_SHARE = 0.25;

    /** A ratio that the jedis backend aims for on loopback: to Redisson, or for the hierarchy to one lock. */
    private record Goal(String topology, Workload workload, double ratio) {}

    private static final String GOAL_CANDIDATE = "jedis";
    private static final List<Goal> GOALS = List.of(
            new Goal("single", Workload.ALONE, 1.5),
            new Goal("single", Workload.MANY_NAMES, 3),
            new Goal("single", Workload.HOT_CLIENTS, 3),
            new Goal("single", Workload.HOT_THREADS, 3),
            new Goal("single", Workload.READ_MOSTLY, 2),
            new Goal("single", Workload.HIERARCHY, 5),
            new Goal("five-master", Workload.ALONE, 4));

    private BenchTables() {}

    public static Table figures(List<BenchRow> rows) {
        return table(
                rows,
                List.of("ops/s", "error", "vs redisson", "p50 us", "p99 us", "p99.9 us", "cmds/op"),
                (row, figures) -> List.of(
                        Numbers.whole(figures.operationsPerSecond()),
                        Numbers.whole(figures.error()),
                        ratio(row.ratioToRedisson()),
                        Numbers.whole(figures.acquireMicros().p50()),
                        Numbers.whole(figures.acquireMicros().p99()),
                        Numbers.whole(figures.acquireMicros().p999()),
                        hundredths(figures.commandsPerOperation())));
    }

    /** What an operation costs in Redis and on the heap, and how evenly the threads were served. */
    public static Table costs(List<BenchRow> rows) {
        return table(
                rows.stream()
                        .filter(row -> row.figures() != null && row.figures().cost() != null)
                        .toList(),
                List.of("Redis CPU us/op", "bytes/op", "fairness"),
                (row, figures) -> {
                    Figures.Cost cost = Objects.requireNonNull(figures.cost());
                    Double cpu = cost.redisCpuMicros();
                    return List.of(
                            cpu == null ? NONE : Numbers.whole(cpu),
                            Numbers.whole(cost.allocatedBytes()),
                            hundredths(cost.fairness()));
                });
    }

    /** The waits at each fixed arrival rate. */
    public static Table arrivals(List<BenchRow> rows) {
        Table table = new Table(
                3,
                List.of("topology", "workload", "candidate", "arrivals/s", "p50 us", "p99 us", "p99.9 us", "unserved"));
        for (BenchRow row : rows) {
            List<Figures.Arrivals> runs =
                    row.figures() == null ? null : row.figures().arrivals();
            for (Figures.Arrivals run : Objects.requireNonNullElse(runs, List.<Figures.Arrivals>of())) {
                table.add(List.of(
                        place(row.setting()),
                        load(row.setting()),
                        row.candidate(),
                        Numbers.whole(run.perSecond()),
                        Numbers.whole(run.acquireMicros().p50()),
                        Numbers.whole(run.acquireMicros().p99()),
                        Numbers.whole(run.acquireMicros().p999()),
                        Numbers.whole((double) run.unserved())));
            }
        }
        return table;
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
                rows.stream().filter(row -> row.lack() == null).toList(),
                List.of("warm-up s", "compiling", "samples", "commands per operation"),
                (row, figures) -> List.of(
                        Numbers.whole(figures.warmUpSeconds()),
                        Numbers.percent(figures.compilerShare()),
                        Numbers.whole((double) figures.acquireMicros().samples()),
                        figures.commands().entrySet().stream()
                                .map(sent -> sent.getKey() + " " + Numbers.hundredths(sent.getValue()))
                                .collect(Collectors.joining(", "))));
    }

    /** What the hierarchy gains over one lock, and whether the counts of the whole product paid for it. */
    public static Table counts(List<BenchRow> rows) {
        return table(
                rows.stream()
                        .filter(row -> row.figures() != null && row.figures().counts() != null)
                        .toList(),
                List.of("ops/s", "vs one-lock", "counts made", "counts due", "mean wait us", "longest wait us"),
                (row, figures) -> {
                    Figures.Counts counts = Objects.requireNonNull(figures.counts());
                    return List.of(
                            Numbers.whole(figures.operationsPerSecond()),
                            ratio(row.ratioToOneLock()),
                            Numbers.whole((double) counts.made()),
                            Numbers.whole((double) counts.due()),
                            Numbers.whole(counts.meanWaitMicros()),
                            Numbers.whole(counts.longestWaitMicros()));
                });
    }

    static Table failures(List<BenchRow> rows) {
        return remarks(rows, "what happened", BenchRow::failure);
    }

    public static Table lacks(List<BenchRow> rows) {
        return remarks(rows, "why it has no such lock", BenchRow::lack);
    }

    private static Table remarks(List<BenchRow> rows, String heading, Function<BenchRow, @Nullable String> remark) {
        Table table = new Table(4, List.of("topology", "workload", "candidate", heading));
        for (BenchRow row : rows) {
            String text = remark.apply(row);
            if (text != null) {
                table.add(List.of(place(row.setting()), load(row.setting()), row.candidate(), text));
            }
        }
        return table;
    }

    static Table goals(List<BenchRow> rows) {
        Table table = new Table(3, List.of("topology", "workload", "against", "goal", "measured"));
        for (Goal goal : GOALS) {
            Setting setting = Setting.plain(goal.topology, goal.workload.id());
            boolean ofHierarchy = goal.workload == Workload.HIERARCHY;
            String against = ofHierarchy ? Workload.ONE_LOCK.id() : BenchRow.BASELINE;
            for (BenchRow row : rows) {
                Double measured = ofHierarchy ? row.ratioToOneLock() : row.ratioToRedisson();
                if (row.candidate().equals(GOAL_CANDIDATE) && row.setting().equals(setting) && measured != null) {
                    table.add(List.of(goal.topology, goal.workload.id(), against, ratio(goal.ratio), ratio(measured)));
                }
            }
        }
        return table;
    }

    /** The topology, with the added delay if there is one. */
    public static String place(Setting setting) {
        return setting.rttMicros() == 0
                ? setting.topology()
                : setting.topology() + " +" + Numbers.thousandths(setting.rttMicros()) + "ms";
    }

    /** The workload, with what was changed in it. */
    public static String load(Setting setting) {
        Variation variation = setting.variation();
        return variation == null
                ? setting.workload()
                : setting.workload() + " (" + String.join(", ", variation.describe()) + ")";
    }

    private static String hundredths(@Nullable Double value) {
        return value == null ? NONE : Numbers.hundredths(value);
    }

    private static String ratio(@Nullable Double ratio) {
        return ratio == null ? NONE : Numbers.hundredths(ratio) + "x";
    }

    private interface Columns {
        List<String> of(BenchRow row, Figures figures);
    }

    private static Table table(List<BenchRow> rows, List<String> headings, Columns columns) {
        List<String> all = new ArrayList<>(List.of("topology", "workload", "candidate"));
        all.addAll(headings);
        Table table = new Table(all.size() - headings.size(), all);
        for (BenchRow row : rows) {
            List<String> cells = new ArrayList<>(List.of(place(row.setting()), load(row.setting()), row.candidate()));
            if (row.figures() == null) {
                cells.add(row.lack() == null ? "failed" : "no such lock");
                cells.addAll(Collections.nCopies(headings.size() - 1, NONE));
            } else {
                cells.addAll(columns.of(row, row.figures()));
            }
            table.add(cells);
        }
        return table;
    }
}
