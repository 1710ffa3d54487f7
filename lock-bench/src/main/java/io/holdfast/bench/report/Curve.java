package io.holdfast.bench.report;

import io.holdfast.bench.results.Axis;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Cells that differ only along one axis.
 *
 * @param base their setting without that axis
 * @param points in rising order
 */
record Curve(Setting base, Axis axis, List<Integer> points) {

    /** Those of two points or more. */
    static List<Curve> allIn(List<BenchRow> rows) {
        List<Curve> curves = new ArrayList<>();
        for (Axis axis : Axis.values()) {
            Map<Setting, SortedSet<Integer>> points = new LinkedHashMap<>();
            for (BenchRow row : rows) {
                int point = axis.valueIn(row.setting().variationOrNone());
                if (point > 0 && !row.setting().hasSetRate()) {
                    points.computeIfAbsent(axis.move(row.setting(), 0), any -> new TreeSet<>())
                            .add(point);
                }
            }
            points.forEach((base, along) -> curves.add(new Curve(base, axis, List.copyOf(along))));
        }
        return curves.stream().filter(curve -> curve.points.size() > 1).toList();
    }

    List<Setting> settings() {
        return points.stream().map(this::at).toList();
    }

    Setting at(int point) {
        return axis.move(base, point);
    }

    String title() {
        return "Scaling: " + BenchTables.name(base) + ", by " + axisName();
    }

    String axisName() {
        return axis.id() + (axis == Axis.HELD || axis == Axis.AWAITED ? " names" : "");
    }

    List<String> candidates(List<BenchRow> rows) {
        List<Setting> settings = settings();
        return rows.stream()
                .filter(row -> settings.contains(row.setting()))
                .map(BenchRow::candidate)
                .distinct()
                .toList();
    }

    /** A column for each point. */
    Table table(List<BenchRow> rows) {
        List<String> headings = new ArrayList<>(List.of("figure", "candidate"));
        points.forEach(point -> headings.add(Numbers.whole(point)));
        Table table = new Table(2, headings);
        addLines(table, rows, "ops/s", Figures::operationsPerSecond);
        addLines(table, rows, "p99 us", figures -> figures.acquireMicros().p99());
        addLines(table, rows, "Redis CPU us/op", Figures::redisCpuMicros);
        addLines(table, rows, "bytes/op", Figures::allocatedBytes);
        return table;
    }

    private void addLines(Table table, List<BenchRow> rows, String name, Function<Figures, @Nullable Double> figure) {
        List<Setting> settings = settings();
        for (String candidate : candidates(rows)) {
            List<String> line = new ArrayList<>(List.of(name, candidate));
            for (Setting setting : settings) {
                BenchRow row = BenchRow.find(rows, candidate, setting);
                if (row == null) {
                    line.add(Numbers.NONE);
                } else {
                    line.add(
                            row.figures() == null
                                    ? BenchTables.absence(row)
                                    : BenchTables.marked(row, Numbers.wholeOrNone(figure.apply(row.figures()))));
                }
            }
            table.add(line);
        }
    }
}
