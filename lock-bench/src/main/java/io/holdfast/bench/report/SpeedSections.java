package io.holdfast.bench.report;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Results;
import io.holdfast.candidates.Feature;
import io.holdfast.cli.support.Escapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What the report and the terminal show of the benchmarks. */
public final class SpeedSections {
    /** {@code explanation} is Markdown, and may be empty. */
    record Section(String title, String explanation, Table table, Function<SpeedCharts, List<Chart>> charts) {
        Section(String title, String explanation, Table table) {
            this(title, explanation, table, charts -> List.of());
        }
    }

    private static final String LEGEND = "Guarantees: "
            + Arrays.stream(Feature.values()).map(Feature::legend).collect(Collectors.joining("; ")) + ".";

    private SpeedSections() {}

    /** The tables without their explanations. */
    public static String toText(Results.Benchmarks benchmarks) {
        List<Section> sections = new ArrayList<>(details(benchmarks));
        sections.addAll(RealisticWorkloads.sections(benchmarks.cells()));
        StringBuilder text = new StringBuilder();
        for (Section section : sections) {
            if (!section.table.isEmpty()) {
                text.append('\n')
                        .append(Escapes.line(section.title))
                        .append('\n')
                        .append(section.table.toText());
            }
        }
        if (!sections.get(0).table.isEmpty()) {
            text.append('\n').append(LEGEND).append('\n');
        }
        BenchTables.coldBaseline(benchmarks.cells())
                .ifPresent(warning -> text.append(warning).append('\n'));
        return text.toString();
    }

    static List<Section> details(Results.Benchmarks benchmarks) {
        List<BenchRow> rows = benchmarks.cells();
        List<BenchRow> closedLoop =
                rows.stream().filter(row -> !row.setting().hasSetRate()).toList();
        Map<String, String> tags = Objects.requireNonNullElse(benchmarks.tags(), Map.of());
        List<Section> sections = new ArrayList<>();
        sections.add(new Section(
                "Throughput and latency",
                """
                An operation is a blocking acquire and a blocking release. `error` is half the 95% confidence interval of
                `ops/s` over all iterations, or the distance to the farthest fork if that is more. `steady` says how many of
                the cell's forks had become steady before they were timed. `vs redisson` divides the throughput by plain
                Redisson's in the same run. The percentiles are of the time to acquire, in microseconds. `cmds/op` counts
                the commands that clients sent to all Redis servers.

                """ + LEGEND,
                BenchTables.figures(closedLoop, tags),
                SpeedCharts::throughputAndLatency));
        sections.add(new Section("The adapter against plain Redisson", """
                What Holdfast's promises cost or gain on top of Redisson's own lock. Each figure is the adapter's over plain
                Redisson's, so more is better for `ops/s`, and less for the others.""", BenchTables.adapter(closedLoop)));
        sections.add(new Section("Cost in Redis, and fairness", """
                CPU time is that of all Redis data servers, and bytes are those allocated in the clients' JVM. `fairness` is
                the slowest thread's turns over the fastest's. `locks/s per Redis core` is one second over that CPU time.
                `bus messages` are the published messages that the nodes of a cluster pass to each other.""", BenchTables.costs(rows), SpeedCharts::cost));
        sections.add(
                new Section("Latency at fixed arrival rates", """
                Each caller is timed from when it was due. Those `unserved` had not begun when the run ended, and count with
                their wait until then.""", BenchTables.arrivals(rows), SpeedCharts::arrivals));
        Curve.allIn(rows)
                .forEach(curve -> sections.add(
                        new Section(curve.title(), "", curve.table(rows), charts -> charts.scaling(curve))));
        sections.add(new Section("The hierarchy against one lock", """
                `vs one-lock` divides the throughput by the same candidate's under one lock for the product, in the same
                run. A count of the whole product is due each second, warm-up included. If counts were starved, they
                would wait for seconds, and fewer would be made than were due.""", BenchTables.counts(rows)));
        sections.add(new Section("Locks that a candidate lacks", "", BenchTables.lacks(rows)));
        sections.add(new Section(
                "Cells that were overloaded",
                "These ask for more than one machine may have. A figure, if there is one, is that of the load that was left.",
                BenchTables.overloads(rows)));
        sections.add(new Section("Cells that failed", "", BenchTables.failures(rows)));
        return sections;
    }
}
