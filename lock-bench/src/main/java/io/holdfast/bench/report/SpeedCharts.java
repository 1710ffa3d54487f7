package io.holdfast.bench.report;

import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.report.chart.Canvas;
import io.holdfast.bench.report.chart.Panel;
import io.holdfast.bench.report.chart.Plots;
import io.holdfast.bench.report.chart.Plots.Bar;
import io.holdfast.bench.report.chart.Plots.Series;
import io.holdfast.bench.report.chart.Plots.Value;
import io.holdfast.bench.report.chart.Scale;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Setting;
import io.holdfast.cli.support.Escapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses what is drawn of the benchmarks. */
final class SpeedCharts {
    private static final int OURS = 0x2f6fd0;
    private static final int RIVAL = 0xa3abb5;
    private static final List<Integer> OUR_LINES = List.of(OURS, 0x12306b, 0x0f8f9c);
    private static final List<Integer> RIVAL_LINES = List.of(0xc8590a, 0x59636e, 0x8a4fbf, 0x2c7a3f, 0xb3306e);

    private static final List<Setting> PLAIN = Stream.of(
                    Workload.ALONE, Workload.MANY_NAMES, Workload.HOT_CLIENTS, Workload.HOT_THREADS)
            .map(workload -> Setting.plain("single", workload.id()))
            .toList();

    private final List<BenchRow> rows;

    /** The settings that are on no curve, and whose throughput tells the locks apart. */
    private final List<Setting> settings;

    /** The plain workloads on one server, or else the first few that the run has. */
    private final List<Setting> chief;

    private final Set<String> names = new HashSet<>();

    SpeedCharts(List<BenchRow> rows) {
        this.rows = rows;
        List<Setting> all = rows.stream()
                .map(BenchRow::setting)
                .distinct()
                .filter(setting -> !setting.hasSetRate())
                .toList();
        List<Setting> onCurves = Curve.allIn(rows).stream()
                .flatMap(curve -> curve.settings().stream())
                .toList();
        settings = all.stream().filter(setting -> !onCurves.contains(setting)).toList();
        List<Setting> plain = PLAIN.stream().filter(all::contains).toList();
        chief = plain.isEmpty() ? all.stream().limit(PLAIN.size()).toList() : plain;
    }

    List<Chart> throughputAndLatency() {
        List<Chart> charts = new ArrayList<>();
        chief.forEach(setting -> charts.add(chart("throughput", throughput(setting))));
        charts.addAll(latency());
        settings.stream()
                .filter(setting -> !chief.contains(setting))
                .forEach(setting -> charts.add(chart("throughput", throughput(setting))));
        return charts;
    }

    private Panel throughput(Setting setting) {
        List<Bar> bars = new ArrayList<>();
        for (BenchRow row : fastestFirst(setting)) {
            Figures figures = row.figures();
            bars.add(
                    figures == null
                            ? bar(row, null, BenchTables.absence(row))
                            : bar(
                                    row,
                                    new Value(figures.operationsPerSecond(), figures.error()),
                                    BenchTables.marked(row, Numbers.whole(figures.operationsPerSecond()))));
        }
        String workload = Arrays.stream(Workload.values())
                .filter(known -> known.id().equals(setting.workload()) && setting.variation() == null)
                .map(known -> " Load: " + known.description().replace("`", "") + ".")
                .findFirst()
                .orElse("");
        return Plots.bars(title(setting), "Operations per second ± error; more is better." + workload, bars);
    }

    private List<Chart> latency() {
        List<Chart> charts = new ArrayList<>();
        for (Setting setting : chief) {
            List<BenchRow> timed = fastestFirst(setting).stream()
                    .filter(row -> row.figures() != null)
                    .toList();
            if (!timed.isEmpty()) {
                charts.add(chart(
                        "latency",
                        Plots.timeMarks(
                                title(setting),
                                "Time to acquire, on a logarithmic axis. Less is better.",
                                timed.stream()
                                        .map(row -> label(row.candidate()))
                                        .toList(),
                                List.of(
                                        percentile("p50", 0x2c7a3f, timed, Figures.Latency::p50),
                                        percentile("p99", 0xc8590a, timed, Figures.Latency::p99),
                                        percentile("p99.9", 0x1f2328, timed, Figures.Latency::p999)))));
            }
        }
        return charts;
    }

    private static Series percentile(
            String name, int rgb, List<BenchRow> timed, ToDoubleFunction<Figures.Latency> figure) {
        List<@Nullable Value> values = new ArrayList<>();
        timed.forEach(row -> values.add(
                exact(figure.applyAsDouble(Objects.requireNonNull(row.figures()).acquireMicros()))));
        return new Series(name, rgb, values);
    }

    List<Chart> cost() {
        List<Chart> charts = new ArrayList<>();
        for (Setting setting : chief) {
            List<Bar> bars = new ArrayList<>();
            for (BenchRow row : fastestFirst(setting)) {
                Figures figures = row.figures();
                Double cpu = figures == null ? null : figures.redisCpuMicros();
                if (figures != null && cpu != null) {
                    String commands = " (" + Numbers.hundredths(figures.commandsPerOperation()) + ")";
                    bars.add(bar(row, exact(cpu), Scale.time(cpu) + commands));
                }
            }
            bars.sort(Comparator.comparingDouble(
                    bar -> Objects.requireNonNull(bar.value()).mean()));
            if (!bars.isEmpty()) {
                String caption = "Redis CPU time (and commands) per operation.";
                charts.add(chart("cost", Plots.bars(title(setting), caption, bars)));
            }
        }
        return charts;
    }

    List<Chart> arrivals() {
        List<Chart> charts = new ArrayList<>();
        for (Setting setting : rows.stream().map(BenchRow::setting).distinct().toList()) {
            List<BenchRow> paced = rows.stream()
                    .filter(row ->
                            row.setting().equals(setting) && !arrivals(row).isEmpty())
                    .toList();
            List<Integer> rates = paced.stream()
                    .flatMap(row -> arrivals(row).stream())
                    .map(Figures.Arrivals::perSecond)
                    .distinct()
                    .sorted()
                    .toList();
            List<Series> lines = new ArrayList<>();
            for (BenchRow row : paced) {
                List<@Nullable Value> values = new ArrayList<>();
                rates.forEach(rate -> values.add(arrivals(row).stream()
                        .filter(run -> run.perSecond() == rate)
                        .map(run -> new Value(run.acquireMicros().p99(), 0))
                        .findFirst()
                        .orElse(null)));
                lines.add(line(row.candidate(), lines.size(), values));
            }
            if (!lines.isEmpty()) {
                String caption = "p99 of the wait, by arrivals per second. Less is better.";
                charts.add(chart("arrivals", Plots.timeCurves(title(setting), caption, labels(rates), lines)));
            }
        }
        return charts;
    }

    private static List<Figures.Arrivals> arrivals(BenchRow row) {
        return row.figures() == null || row.figures().arrivals() == null
                ? List.of()
                : row.figures().arrivals();
    }

    List<Chart> scaling(Curve curve) {
        String title = title(curve.base()) + ", by " + curve.axisName();
        List<String> points = labels(curve.points());
        List<Series> speed = lines(curve, figures -> new Value(figures.operationsPerSecond(), figures.error()));
        List<Series> waits =
                lines(curve, figures -> exact(figures.acquireMicros().p99()));
        List<Series> cpu = lines(curve, figures -> exact(figures.redisCpuMicros()));
        List<Chart> charts = new ArrayList<>();
        charts.add(chart("scaling", Plots.curves(title, "Operations per second. More is better.", points, speed)));
        charts.add(chart(
                "scaling-latency",
                Plots.timeCurves(title, "p99 of the time to acquire. Less is better.", points, waits)));
        if (cpu.stream().flatMap(line -> line.values().stream()).anyMatch(Objects::nonNull)) {
            charts.add(chart(
                    "scaling-cost",
                    Plots.timeCurves(title, "Redis CPU time for each operation. Less is better.", points, cpu)));
        }
        return charts;
    }

    /** An overloaded cell leaves a gap: its figures are those of a smaller load than its place would claim. */
    private List<Series> lines(Curve curve, Function<Figures, @Nullable Value> figure) {
        List<Series> lines = new ArrayList<>();
        for (String candidate : curve.candidates(rows)) {
            List<@Nullable Value> values = new ArrayList<>();
            for (int point : curve.points()) {
                BenchRow row = BenchRow.find(rows, candidate, curve.at(point));
                values.add(
                        row == null || row.figures() == null || row.overload() != null
                                ? null
                                : figure.apply(row.figures()));
            }
            lines.add(line(candidate, lines.size(), values));
        }
        return lines;
    }

    private List<BenchRow> fastestFirst(Setting setting) {
        return rows.stream()
                .filter(row -> row.setting().equals(setting))
                .sorted(Comparator.comparingDouble(
                        row -> row.figures() == null ? 1 : -row.figures().operationsPerSecond()))
                .toList();
    }

    private Chart chart(String kind, Panel panel) {
        String stem = kind + "-" + SafeText.slug(panel.title());
        String name = stem;
        for (int copy = 2; !names.add(name); copy++) {
            name = stem + "-" + copy;
        }
        return new Chart(
                name,
                "Chart of " + kind.replace('-', ' ') + ": " + panel.title(),
                Canvas.toSvg(List.of(panel), ResultsFolder.DRAWN));
    }

    static Bar bar(BenchRow row, @Nullable Value value, String note) {
        return new Bar(label(row.candidate()), CandidateNames.isOurs(row.candidate()) ? OURS : RIVAL, value, note);
    }

    private static Series line(String candidate, int index, List<@Nullable Value> values) {
        int rgb = CandidateNames.isOurs(candidate)
                ? OUR_LINES.get(CandidateNames.OURS.indexOf(candidate) % OUR_LINES.size())
                : RIVAL_LINES.get(Math.floorMod(index - 1, RIVAL_LINES.size()));
        return new Series(label(candidate), rgb, values);
    }

    private static @Nullable Value exact(@Nullable Double figure) {
        return figure == null ? null : new Value(figure, 0);
    }

    private static List<String> labels(List<Integer> points) {
        return points.stream().map(Numbers::whole).toList();
    }

    private static String label(String candidate) {
        return CandidateNames.label(CandidateNames.of(candidate));
    }

    private static String title(Setting setting) {
        return Escapes.line(BenchTables.name(setting));
    }
}
