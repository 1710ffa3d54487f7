package io.holdfast.bench.report;

import static io.holdfast.bench.report.Numbers.NONE;

import io.holdfast.bench.report.Measure.Score;
import io.holdfast.bench.report.chart.Scale;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Orders;
import io.holdfast.bench.results.Setting;
import io.holdfast.testkit.Layout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The cells of {@code orders} and {@code fresh-names}, as a table for each load, with all its topologies. */
final class RealisticWorkloads {
    private static final List<String> WORKLOADS = List.of(Orders.WORKLOAD, "fresh-names");

    private RealisticWorkloads() {}

    static List<SpeedSections.Section> sections(List<BenchRow> rows) {
        return rows.stream()
                .map(RealisticWorkloads::onOneServer)
                .distinct()
                .filter(setting -> WORKLOADS.contains(setting.workload()))
                .sorted(Comparator.comparingInt(setting -> WORKLOADS.indexOf(setting.workload())))
                .map(setting -> new SpeedSections.Section(
                        BenchTables.brief(setting),
                        explanation(setting),
                        table(
                                setting,
                                rows.stream()
                                        .filter(row -> onOneServer(row).equals(setting))
                                        .toList())))
                .toList();
    }

    private static Setting onOneServer(BenchRow row) {
        Setting setting = row.setting();
        return new Setting(Layout.SINGLE.id(), setting.workload(), setting.rttMicros(), setting.variation());
    }

    private static String explanation(Setting setting) {
        String timeout = " A caller gives up after "
                + Scale.time(setting.variationOrNone().timeoutOrUsual().toNanos() / 1e3) + ".";
        if (!setting.hasSetRate()) {
            return "Each thread asks again at once, and no name is used twice." + timeout
                    + " `locks/s per Redis core` is one second over Redis's CPU time for an operation: an estimate of"
                    + " what one server could bear.";
        }
        Orders orders = setting.variationOrNone().ordersOrUsual();
        double busy = orders.hottestBusy();
        return Numbers.whole(orders.perSecond()) + " callers arrive each second for " + Numbers.whole(orders.names())
                + " names with a skew of " + Numbers.hundredths(orders.skew()) + ", and hold for "
                + Scale.time((double) orders.shortestHoldMicros()) + " to "
                + Scale.time((double) orders.longestHoldMicros()) + "." + timeout
                + " The holds alone need " + Numbers.percent(busy) + " of the hottest name's time"
                + (busy >= 1 ? ", so **no lock can serve all its callers.**" : ".");
    }

    private static Table table(Setting setting, List<BenchRow> rows) {
        boolean paced = setting.hasSetRate();
        Optional<String> searched = rows.stream()
                .flatMap(row -> Measure.HIGHEST_RATE.of(row).stream())
                .map(Score::meaning)
                .findFirst();
        List<String> headings = new ArrayList<>(List.of("candidate", "p50", "p99", "p99.9", "timeouts"));
        searched.ifPresent(headings::add);
        if (!paced) {
            headings.addAll(List.of("ops/s", "Redis CPU/op", "locks/s per Redis core"));
        }
        headings.add("forks");
        Table table = new Table(1, headings);
        for (BenchRow row : bestFirst(rows, paced)) {
            List<String> line = new ArrayList<>(List.of(CandidateNames.of(row.candidate())
                    + (row.setting().equals(setting)
                            ? ""
                            : " on " + row.setting().topology())));
            Figures figures = row.figures();
            if (figures == null) {
                line.add(BenchTables.absence(row));
                line.addAll(Collections.nCopies(headings.size() - 2, NONE));
            } else {
                line.addAll(waits(row, figures));
                searched.ifPresent(meaning -> line.add(highestRate(row, meaning)));
                if (!paced) {
                    Double cpu = figures.redisCpuMicros();
                    line.add(Numbers.withError(figures));
                    line.add(cpu == null ? NONE : Scale.time(cpu));
                    line.add(BenchTables.perRedisCore(row));
                }
                line.add(
                        figures.forksOrNone().isEmpty()
                                ? NONE
                                : Integer.toString(figures.forksOrNone().size()));
            }
            table.add(line);
        }
        return table;
    }

    private static List<String> waits(BenchRow row, Figures figures) {
        Figures.Latency waits = figures.acquireMicros();
        return List.of(
                BenchTables.marked(row, Scale.time(waits.p50())),
                Measure.P99.of(row).map(Score::text).orElse(NONE),
                Scale.time(waits.p999()),
                figures.service() == null
                        ? NONE
                        : Numbers.whole((double) figures.service().timeouts()) + " of "
                                + Numbers.whole((double) waits.samples()));
    }

    private static String highestRate(BenchRow row, String heading) {
        return Measure.HIGHEST_RATE
                .of(row)
                .map(score -> (score.value() > 0 ? score.text() : "none that was tried")
                        + (score.meaning().equals(heading) ? "" : " (" + score.meaning() + ")"))
                .orElse(NONE);
    }

    private static List<BenchRow> bestFirst(List<BenchRow> rows, boolean paced) {
        Measure measure = paced ? Measure.P99 : Measure.THROUGHPUT;
        return rows.stream()
                .sorted(Comparator.<BenchRow>comparingDouble(row -> paced ? shareTimedOut(row) : 0)
                        .thenComparingDouble(row ->
                                measure.of(row).map(score -> -score.merit()).orElse(Double.MAX_VALUE)))
                .toList();
    }

    private static double shareTimedOut(BenchRow row) {
        Figures figures = row.figures();
        if (figures == null) {
            return Double.MAX_VALUE;
        }
        return figures.service() == null
                ? 0
                : (double) figures.service().timeouts()
                        / Math.max(1, figures.acquireMicros().samples());
    }
}
