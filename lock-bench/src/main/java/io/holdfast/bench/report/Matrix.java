package io.holdfast.bench.report;

import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Results;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Candidates by faults, as the page and the picture lay them out. */
record Matrix(Map<String, String> legend, List<ChaosRow> shown, List<Column> columns, List<Group> groups) {

    record Column(String candidate) {
        String name() {
            return CandidateNames.of(candidate);
        }

        boolean ours() {
            return CandidateNames.isOurs(candidate);
        }
    }

    /** A count for each column. */
    record Total(String name, boolean strong, List<Long> counts) {}

    record Group(String topology, List<Row> rows) {}

    /** {@code excused} if the fault lies outside Holdfast's assumptions. */
    record Row(String scenario, String meaning, boolean excused, List<Cell> cells) {}

    /** Both are null where the run has no such cell. */
    record Cell(
            int number, @Nullable ChaosRow row, @Nullable VerdictStyle outcome) {
        /** Its own marks, which {@link #notes} explains. */
        String marks() {
            return row == null ? "" : (ChaosTables.isTuned(row) ? "*" : "") + (ChaosTables.isAlarming(row) ? "!" : "");
        }

        boolean disk() {
            return row != null && row.disk() != null;
        }

        /** Whether it has a cost, which leaves room only for the verdict's sign. */
        boolean costed() {
            return !seconds().isEmpty() || !holder().isEmpty();
        }

        String seconds() {
            return row == null ? "" : FaultCosts.seconds(row);
        }

        String holder() {
            return row == null
                    ? ""
                    : FaultCosts.holder(row).map(holder -> holder.sign).orElse("");
        }

        String cost() {
            return row == null ? "" : FaultCosts.of(row);
        }
    }

    /** {@code disk} if its sign is the edge of a cell whose store had one. */
    record Note(String sign, String meaning, boolean disk) {}

    record Key(VerdictStyle outcome, String meaning) {}

    /** A cell keeps the number that it has among all, whichever are {@code wanted}. */
    static Matrix of(Results.Chaos chaos, Predicate<ChaosRow> wanted) {
        List<ChaosRow> all = chaos.cells();
        List<ChaosRow> shown = all.stream().filter(wanted).toList();
        List<String> candidates =
                shown.stream().map(ChaosRow::candidate).distinct().toList();
        Map<String, Map<String, Row>> topologies = new LinkedHashMap<>();
        for (int number = 0; number < all.size(); number++) {
            ChaosRow cell = all.get(number);
            if (!wanted.test(cell)) {
                continue;
            }
            Row row = topologies
                    .computeIfAbsent(cell.topology(), any -> new LinkedHashMap<>())
                    .computeIfAbsent(
                            cell.scenario(),
                            scenario -> new Row(
                                    scenario,
                                    chaos.scenarios().getOrDefault(scenario, ""),
                                    !cell.withinAssumptions(),
                                    new ArrayList<>(Collections.nCopies(candidates.size(), new Cell(-1, null, null)))));
            row.cells.set(candidates.indexOf(cell.candidate()), new Cell(number, cell, VerdictStyle.of(cell)));
        }
        List<Group> groups = new ArrayList<>();
        topologies.forEach((topology, rows) -> groups.add(new Group(topology, List.copyOf(rows.values()))));
        return new Matrix(
                chaos.legend(), shown, candidates.stream().map(Column::new).toList(), groups);
    }

    /** Counts each bad verdict separately, since a lock that is never broken may still overlap or stall. */
    List<Total> totals() {
        List<Total> totals = new ArrayList<>();
        totals.add(total("faults that apply", false, row -> VerdictStyle.of(row) != VerdictStyle.NOT_APPLICABLE));
        for (VerdictStyle outcome :
                List.of(VerdictStyle.BROKEN, VerdictStyle.FENCED, VerdictStyle.UNAVAILABLE, VerdictStyle.UNKNOWN)) {
            if (!outcome.among(shown).isEmpty()) {
                totals.add(total(outcome.id, outcome == VerdictStyle.BROKEN, row -> VerdictStyle.of(row) == outcome));
            }
        }
        if (shown.stream().anyMatch(row -> row.twoHolders() != null)) {
            totals.add(total("with two holders", false, row -> Boolean.TRUE.equals(row.twoHolders())));
            totals.add(total("with damaged data", false, row -> Boolean.TRUE.equals(row.damagedData())));
        }
        return totals;
    }

    private Total total(String name, boolean strong, Predicate<ChaosRow> counted) {
        return new Total(
                name,
                strong,
                columns.stream()
                        .map(column -> shown.stream()
                                .filter(row -> row.candidate().equals(column.candidate))
                                .filter(counted)
                                .count())
                        .toList());
    }

    /** The meaning of each verdict that occurs. */
    List<Key> keys() {
        return Arrays.stream(VerdictStyle.values())
                .filter(outcome -> !outcome.among(shown).isEmpty())
                .map(outcome -> new Key(outcome, legend.getOrDefault(outcome.id, outcome.id)))
                .toList();
    }

    /** The meaning of each other mark that occurs. */
    List<Note> notes() {
        List<Note> notes = new ArrayList<>();
        if (shown.stream().anyMatch(row -> !FaultCosts.seconds(row).isEmpty())) {
            notes.add(new Note("1.5", FaultCosts.OUTAGE, false));
        }
        for (FaultCosts.Holder holder : FaultCosts.Holder.values()) {
            if (shown.stream().anyMatch(row -> FaultCosts.holder(row).equals(Optional.of(holder)))) {
                notes.add(new Note(holder.sign, holder.meaning, false));
            }
        }
        if (shown.stream().anyMatch(row -> row.disk() != null)) {
            notes.add(new Note("edge", ChaosTables.DISK, true));
        }
        notes.add(new Note("+", ChaosTables.EXCUSED, false));
        if (shown.stream().anyMatch(ChaosTables::isTuned)) {
            boolean staged = shown.stream().noneMatch(DefaultCells::isReconfigured);
            notes.add(new Note("*", staged ? DefaultCells.STAGED : ChaosTables.TUNED, false));
        }
        if (shown.stream().anyMatch(ChaosTables::isAlarming)) {
            notes.add(new Note("!", ChaosTables.ALARMING, false));
        }
        return notes;
    }
}
