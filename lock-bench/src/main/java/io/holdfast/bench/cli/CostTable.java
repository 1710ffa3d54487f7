package io.holdfast.bench.cli;

import io.holdfast.bench.report.Table;
import io.holdfast.bench.results.ChaosRow;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What each fault cost each lock, for the output of a fault matrix. */
final class CostTable {
    private static final String HEADING = """
            What each fault cost: the longest wait for a lock that no working client held, and whether the holder
            kept its lock, was warned to stop, or lost it to another client.
            """;

    private CostTable() {}

    /** Empty if no cell has a cost. */
    static String toText(List<ChaosRow> rows) {
        Map<String, Map<String, String>> byScenario = new LinkedHashMap<>();
        for (ChaosRow row : rows) {
            ChaosRow.Cost cost = row.cost();
            if (cost != null) {
                byScenario
                        .computeIfAbsent(row.scenario(), any -> new LinkedHashMap<>())
                        .put(row.candidate(), cost.outageText() + (cost.holder() == null ? "" : ", " + cost.holder()));
            }
        }
        List<String> candidates =
                rows.stream().map(ChaosRow::candidate).distinct().toList();
        List<String> headings = new ArrayList<>(List.of("scenario"));
        headings.addAll(candidates);
        Table table = new Table(headings.size(), headings);
        byScenario.forEach((scenario, costs) -> {
            List<String> line = new ArrayList<>(List.of(scenario));
            candidates.forEach(candidate -> line.add(costs.getOrDefault(candidate, "-")));
            table.add(line);
        });
        return table.isEmpty() ? "" : HEADING + table.toText() + "\n";
    }
}
