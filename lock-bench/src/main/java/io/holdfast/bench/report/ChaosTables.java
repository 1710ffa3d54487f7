package io.holdfast.bench.report;

import io.holdfast.bench.results.ChaosRow;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The tables of the fault matrix. */
public final class ChaosTables {
    static final String EXCUSED = "the fault lies outside the assumptions under which Holdfast makes all its promises";
    static final String ALARMING = "a Holdfast backend broke one of its promises, or the rig failed";

    static final String TUNED = "the lock ran with other settings than its defaults";
    static final String DISK = "a server was killed, and the lock's store had a disk; unmarked, it had none";
    private static final String NOT_RUN = "-";
    private static final Map<String, String> NEEDED_FOR = Map.of("long-work", "renewal", "reentry", "re-entry");
    private static final Set<String> UNEVENTFUL = Set.of("safe", "not-applicable");

    private ChaosTables() {}

    /** A row for each scenario on each topology, and a column for each candidate. */
    public static Table matrix(List<ChaosRow> rows) {
        return matrix(rows, ChaosTables::verdict);
    }

    /** As the {@link #matrix}, with how long nothing was granted and what became of the holder. */
    static Table costs(List<ChaosRow> rows) {
        return matrix(rows.stream().filter(row -> row.cost() != null).toList(), row -> {
            ChaosRow.Cost cost = Objects.requireNonNull(row.cost());
            return row.verdict() + ", " + cost.outageText() + (cost.holder() == null ? "" : ", " + cost.holder());
        });
    }

    private static Table matrix(List<ChaosRow> rows, Function<ChaosRow, String> text) {
        List<String> candidates =
                rows.stream().map(ChaosRow::candidate).distinct().toList();
        List<String> headings = new ArrayList<>(List.of("scenario", "topology"));
        headings.addAll(candidates);
        Table table = new Table(headings.size(), headings);
        for (List<String> fault :
                rows.stream().map(ChaosTables::fault).distinct().toList()) {
            List<String> line = new ArrayList<>(fault);
            for (String candidate : candidates) {
                line.add(rows.stream()
                        .filter(row ->
                                row.candidate().equals(candidate) && fault(row).equals(fault))
                        .map(text)
                        .findFirst()
                        .orElse(NOT_RUN));
            }
            table.add(line);
        }
        return table;
    }

    public static Table legend(Map<String, String> verdicts) {
        Table table = Table.ofPairs("verdict", "meaning", verdicts);
        table.add(List.of(NOT_RUN, "not part of this run"));
        table.add(List.of("(+)", EXCUSED));
        table.add(List.of("(*)", TUNED));
        table.add(List.of("(d)", DISK));
        table.add(List.of("(!)", ALARMING));
        return table;
    }

    /** The evidence for each cell whose verdict needs explaining. */
    public static Table evidence(List<ChaosRow> rows) {
        Table table = new Table(
                8,
                List.of(
                        "scenario",
                        "topology",
                        "candidate",
                        "verdict",
                        "two holders",
                        "damaged data",
                        "criterion",
                        "evidence"));
        for (ChaosRow row : rows) {
            if (!UNEVENTFUL.contains(row.verdict()) || isAlarming(row)) {
                table.add(List.of(
                        row.scenario(),
                        row.topology(),
                        row.candidate(),
                        verdict(row),
                        fact(row.twoHolders()),
                        fact(row.damagedData()),
                        Objects.requireNonNullElse(row.criterion(), ""),
                        withLog(row.evidence(), row.log())));
            }
        }
        return table;
    }

    /** The cells that did not run with their lock's defaults, those with the same settings on one line. */
    public static Table settings(List<ChaosRow> rows) {
        return grouped(
                rows.stream().filter(ChaosTables::isTuned).toList(),
                "settings",
                row -> String.join(", ", row.settingsOrNone()));
    }

    /** Why they are not, with a lock's cells for the same reason on one line. */
    static Table notApplicable(List<ChaosRow> rows) {
        return grouped(VerdictStyle.NOT_APPLICABLE.among(rows), "why", ChaosRow::evidence);
    }

    /** What a lock lacks, if that is why the fault is not applicable to it. Such a cell must not read as a pass. */
    static Optional<String> lack(ChaosRow row) {
        return Optional.ofNullable(NEEDED_FOR.get(row.scenario()))
                .filter(any -> VerdictStyle.of(row) == VerdictStyle.NOT_APPLICABLE);
    }

    private static Table grouped(List<ChaosRow> rows, String heading, Function<ChaosRow, String> text) {
        Map<List<String>, List<String>> scenarios = new LinkedHashMap<>();
        for (ChaosRow row : rows) {
            scenarios
                    .computeIfAbsent(List.of(row.candidate(), text.apply(row)), any -> new ArrayList<>())
                    .add(row.scenario());
        }
        Table table = new Table(3, List.of("candidate", heading, "scenarios"));
        scenarios.forEach((alike, under) -> table.add(List.of(alike.get(0), alike.get(1), String.join(", ", under))));
        return table;
    }

    static String withLog(String cause, @Nullable String log) {
        return log == null ? cause : cause + " (log: " + log + ")";
    }

    static String fact(@Nullable Boolean shown) {
        if (shown == null) {
            return NOT_RUN;
        }
        return shown ? "yes" : "no";
    }

    static boolean isTuned(ChaosRow row) {
        return !row.settingsOrNone().isEmpty();
    }

    static boolean isAlarming(ChaosRow row) {
        return row.promiseBroken() || row.rigFailed();
    }

    private static List<String> fault(ChaosRow row) {
        return List.of(row.scenario() + (row.withinAssumptions() ? "" : " (+)"), row.topology());
    }

    public static String verdict(ChaosRow row) {
        return row.verdict()
                + (isTuned(row) ? " (*)" : "")
                + (row.disk() == null ? "" : " (d)")
                + (isAlarming(row) ? " (!)" : "");
    }
}
