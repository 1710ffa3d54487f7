package io.holdfast.bench.report;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Cells that no run has made. */
public final class MadeUp {
    private MadeUp() {}

    public static ChaosRow fault(String candidate, String scenario, String topology, String verdict) {
        return fault(candidate, scenario, topology, verdict, null, null, null);
    }

    static ChaosRow fault(
            String candidate,
            String scenario,
            String topology,
            String verdict,
            List<String> settings,
            ChaosRow.Cost cost,
            String disk) {
        return new ChaosRow(
                candidate, scenario, topology, verdict, null, "", null, null, settings, null, cost, disk, null, true,
                false, false);
    }

    static Figures figures(double perSecond, double error, double fairness) {
        Figures.Latency latency = new Figures.Latency(100, 2_000, 3_000_000, 1000);
        return new Figures(
                perSecond,
                error,
                latency,
                2.0,
                Map.of(),
                10,
                0,
                null,
                new Figures.Cost(40.0, 4096, fairness),
                List.of(new Figures.Arrivals(200, 0, latency), new Figures.Arrivals(600, 0, latency)),
                null,
                null);
    }

    static BenchRow timed(String candidate, Setting setting, double perSecond, double error) {
        return BenchRow.measured(candidate, setting, figures(perSecond, error, 1));
    }

    /** Each as "label: its faults, and its text". */
    static List<String> lines(Card card) {
        return card.lines().stream()
                .map(line -> (line.label() + ": "
                                + line.cells().stream()
                                        .map(cell -> cell.scenario() + " ")
                                        .collect(Collectors.joining())
                                + line.text())
                        .strip())
                .toList();
    }
}
