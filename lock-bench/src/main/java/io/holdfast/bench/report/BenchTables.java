package io.holdfast.bench.report;

import static io.holdfast.bench.report.Numbers.NONE;

import io.holdfast.bench.report.chart.Scale;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.Variation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables of the benchmarks. */
public final class BenchTables {
    private static final String ADAPTER = "redisson-adapter";
    static final double COLD_COMPILER_SHARE = 0.25;

    private BenchTables() {}

    static Table figures(List<BenchRow> rows, Map<String, String> tags) {
        return table(
                rows,
                List.of(
                        "ops/s",
                        "error",
                        "guarantees",
                        "steady",
                        "vs redisson",
                        "p50 us",
                        "p99 us",
                        "p99.9 us",
                        "cmds/op"),
                (row, figures) -> List.of(
                        marked(row, Numbers.whole(figures.operationsPerSecond())),
                        Numbers.whole(figures.error()),
                        tags.getOrDefault(row.candidate(), "").isEmpty()
                                ? NONE
                                : tags.getOrDefault(row.candidate(), ""),
                        steady(figures.forksOrNone()),
                        Numbers.ratio(row.ratioToRedisson()),
                        Numbers.whole(figures.acquireMicros().p50()),
                        Numbers.whole(figures.acquireMicros().p99()),
                        Numbers.whole(figures.acquireMicros().p999()),
                        Numbers.hundredths(figures.commandsPerOperation())));
    }

    private static String steady(List<Figures.Fork> forks) {
        return forks.isEmpty()
                ? NONE
                : forks.stream().filter(Figures.Fork::steady).count() + " of " + forks.size();
    }

    /** The adapter's figures over those of the lock that it wraps. */
    static Table adapter(List<BenchRow> rows) {
        List<Function<Figures, @Nullable Double>> compared = List.of(
                Figures::operationsPerSecond,
                figures -> figures.acquireMicros().p99(),
                Figures::commandsPerOperation,
                Figures::redisCpuMicros,
                Figures::allocatedBytes);
        Table table =
                new Table(2, List.of("topology", "workload", "ops/s", "p99", "cmds/op", "Redis CPU/op", "bytes/op"));
        for (BenchRow row : rows) {
            BenchRow plain = BenchRow.find(rows, BenchRow.BASELINE, row.setting());
            if (row.candidate().equals(ADAPTER) && row.figures() != null && plain != null && plain.figures() != null) {
                List<String> line = new ArrayList<>(List.of(place(row.setting()), load(row.setting())));
                for (Function<Figures, @Nullable Double> figure : compared) {
                    Double ours = figure.apply(row.figures());
                    Double theirs = figure.apply(plain.figures());
                    line.add(ours == null || theirs == null ? NONE : Numbers.ratio(ours / theirs));
                }
                table.add(line);
            }
        }
        return table;
    }

    /** What an operation costs in Redis and on the heap, and how evenly the threads were served. */
    static Table costs(List<BenchRow> rows) {
        return table(
                rows.stream()
                        .filter(row -> row.figures() != null && row.figures().cost() != null)
                        .toList(),
                List.of("Redis CPU us/op", "bytes/op", "fairness", "locks/s per Redis core", "bus messages/op"),
                (row, figures) -> {
                    Figures.Cost cost = Objects.requireNonNull(figures.cost());
                    return List.of(
                            Numbers.wholeOrNone(cost.redisCpuMicros()),
                            Numbers.whole(cost.allocatedBytes()),
                            Numbers.hundredths(cost.fairness()),
                            perRedisCore(row),
                            Numbers.hundredths(cost.busMessages()));
                });
    }

    /** None at a set rate, where a server that is mostly idle spends much of its CPU time on other things. */
    static String perRedisCore(BenchRow row) {
        Double cpu = row.figures() == null ? null : row.figures().redisCpuMicros();
        return cpu == null || row.setting().hasSetRate() ? NONE : Numbers.whole(1e6 / cpu);
    }

    /** The waits at each fixed arrival rate. */
    static Table arrivals(List<BenchRow> rows) {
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
    static Optional<String> coldBaseline(List<BenchRow> rows) {
        long cold = rows.stream()
                .filter(row -> row.candidate().equals(BenchRow.BASELINE))
                .filter(row -> row.figures() != null && row.figures().compilerShare() > COLD_COMPILER_SHARE)
                .count();
        return cold == 0
                ? Optional.empty()
                : Optional.of(
                        "Redisson was not fully warm in " + cold + " of its cells, so the ratios there may flatter the "
                                + "others. A longer warm-up corrects that: see bench --warm-up.");
    }

    /** What lets a reader judge the figures: how warm each cell was, and what it sent. */
    static Table conditions(List<BenchRow> rows) {
        return table(
                rows.stream().filter(row -> row.figures() != null).toList(),
                List.of("warm-up s", "compiling", "samples", "commands per operation"),
                (row, figures) -> List.of(
                        Numbers.whole(figures.warmUpSeconds()),
                        Numbers.percent(figures.compilerShare()),
                        Numbers.whole((double) figures.acquireMicros().samples()),
                        figures.commands().entrySet().stream()
                                .map(sent -> sent.getKey() + " " + Numbers.hundredths(sent.getValue()))
                                .collect(Collectors.joining(", "))));
    }

    /** What the hierarchy gains over one lock, and whether the counts of the whole product suffered for it. */
    static Table counts(List<BenchRow> rows) {
        return table(
                rows.stream()
                        .filter(row -> row.figures() != null && row.figures().counts() != null)
                        .toList(),
                List.of("ops/s", "vs one-lock", "counts made", "counts due", "mean wait us", "longest wait us"),
                (row, figures) -> {
                    Figures.Counts counts = Objects.requireNonNull(figures.counts());
                    return List.of(
                            Numbers.whole(figures.operationsPerSecond()),
                            Numbers.ratio(row.ratioToOneLock()),
                            Numbers.whole((double) counts.made()),
                            Numbers.whole((double) counts.due()),
                            Numbers.whole(counts.meanWaitMicros()),
                            Numbers.whole(counts.longestWaitMicros()));
                });
    }

    static Table failures(List<BenchRow> rows) {
        return remarks(rows, "what happened", BenchRow::failure);
    }

    static Table overloads(List<BenchRow> rows) {
        return remarks(rows, "what gave way", BenchRow::overload);
    }

    static Table lacks(List<BenchRow> rows) {
        return remarks(rows, "why it has no such lock", BenchRow::lack);
    }

    private static Table remarks(List<BenchRow> rows, String heading, Function<BenchRow, @Nullable String> remark) {
        Table table = new Table(4, List.of("topology", "workload", "candidate", heading));
        for (BenchRow row : rows) {
            String text = remark.apply(row);
            if (text != null) {
                table.add(List.of(
                        place(row.setting()),
                        load(row.setting()),
                        row.candidate(),
                        ChaosTables.withLog(text, row.log())));
            }
        }
        return table;
    }

    /** Marks a figure that was measured under less load than its cell asks for. */
    static String marked(BenchRow row, String figure) {
        return row.overload() == null ? figure : figure + " (overloaded)";
    }

    /** Why a row has no figures, in a few words. */
    static String absence(BenchRow row) {
        if (row.lack() != null) {
            return "no such lock";
        }
        return row.overload() == null ? "failed" : "overloaded";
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

    static String name(Setting setting) {
        return load(setting) + " on " + place(setting);
    }

    /** Its {@link #name}, without the usual topology. */
    static String brief(Setting setting) {
        return setting.topology().equals("single")
                ? load(setting)
                        + (setting.rttMicros() == 0 ? "" : " at " + Scale.time((double) setting.rttMicros()) + " RTT")
                : name(setting);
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
                cells.add(absence(row));
                cells.addAll(Collections.nCopies(headings.size() - 1, NONE));
            } else {
                cells.addAll(columns.of(row, row.figures()));
            }
            table.add(cells);
        }
        return table;
    }
}
