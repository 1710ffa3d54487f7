package io.holdfast.bench.report;

import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Results;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Candidates by faults, as the page and the picture lay them out. */
record Matrix(Results.Chaos chaos, List<Column> columns, List<Group> groups) {

    /** {@code broken} is out of {@code played}, the faults that apply to the candidate. */
    record Column(String name, boolean ours, int broken, int played) {}

    record Group(String topology, List<Row> rows) {}

    /** {@code excused} if the fault lies outside Holdfast's assumptions. */
    record Row(String scenario, String meaning, boolean excused, List<Cell> cells) {}

    /** Both are null where the run has no such cell. */
    record Cell(
            int number, @Nullable ChaosRow row, @Nullable Outcome outcome) {
        boolean alarming() {
            return row != null && (row.promiseBroken() || row.rigFailed());
        }
    }

    record Key(Outcome outcome, String meaning) {}

    static Matrix of(Results.Chaos chaos) {
        List<ChaosRow> all = chaos.cells();
        List<String> candidates =
                all.stream().map(ChaosRow::candidate).distinct().toList();
        Map<String, Map<String, Row>> topologies = new LinkedHashMap<>();
        for (int number = 0; number < all.size(); number++) {
            ChaosRow cell = all.get(number);
            Row row = topologies
                    .computeIfAbsent(cell.topology(), any -> new LinkedHashMap<>())
                    .computeIfAbsent(
                            cell.scenario(),
                            scenario -> new Row(
                                    scenario,
                                    chaos.scenarios().getOrDefault(scenario, ""),
                                    !cell.withinAssumptions(),
                                    new ArrayList<>(Collections.nCopies(candidates.size(), new Cell(-1, null, null)))));
            row.cells.set(candidates.indexOf(cell.candidate()), new Cell(number, cell, Outcome.of(cell)));
        }
        List<Group> groups = new ArrayList<>();
        topologies.forEach((topology, rows) -> groups.add(new Group(topology, List.copyOf(rows.values()))));
        return new Matrix(
                chaos,
                candidates.stream().map(candidate -> column(candidate, all)).toList(),
                groups);
    }

    private static Column column(String candidate, List<ChaosRow> all) {
        List<ChaosRow> own =
                all.stream().filter(row -> row.candidate().equals(candidate)).toList();
        return new Column(
                Names.of(candidate),
                Names.isOurs(candidate),
                Outcome.BROKEN.among(own).size(),
                own.size() - Outcome.NOT_APPLICABLE.among(own).size());
    }

    /** The meaning of each verdict that occurs. */
    List<Key> keys() {
        return Arrays.stream(Outcome.values())
                .filter(outcome -> !outcome.among(chaos.cells()).isEmpty())
                .map(outcome -> new Key(outcome, chaos.legend().getOrDefault(outcome.id, outcome.id)))
                .toList();
    }

    boolean alarming() {
        return chaos.cells().stream().anyMatch(row -> row.promiseBroken() || row.rigFailed());
    }
}
