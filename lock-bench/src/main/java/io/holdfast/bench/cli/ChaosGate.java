package io.holdfast.bench.cli;

import io.holdfast.bench.results.ChaosRow;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.check.ChaosVerdict;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Decides whether a fault matrix fails its run. */
final class ChaosGate {
    private ChaosGate() {}

    /** A sentence for each reason; none if the run passes. */
    static List<String> failures(List<ChaosRow> rows, FailOn failOn) {
        List<String> failures = new ArrayList<>();
        add(failures, "A promise of Holdfast was broken", rows, ChaosRow::promiseBroken);
        add(failures, "The rig failed", rows, ChaosRow::rigFailed);
        // The control is always broken, which says nothing of the locks under test.
        List<ChaosRow> played = rows.stream()
                .filter(row -> !row.candidate().equals(Candidates.control().id()))
                .filter(row -> !row.verdict().equals(ChaosVerdict.NOT_APPLICABLE.id()))
                .toList();
        Map<String, List<ChaosRow>> byLock = played.stream()
                .collect(Collectors.groupingBy(ChaosRow::candidate, LinkedHashMap::new, Collectors.toList()));
        byLock.forEach((lock, cells) -> {
            if (cells.stream().allMatch(row -> row.verdict().equals(ChaosVerdict.UNKNOWN.id()))) {
                failures.add("Every cell of " + lock + " is unknown, so the run says nothing about it.");
            }
        });
        Set<String> verdicts = failOn.verdicts();
        if (!verdicts.isEmpty() && played.isEmpty()) {
            failures.add(FailOn.NAME + " had no cell to judge.");
        }
        add(failures, "Failed by " + FailOn.NAME, played, row -> verdicts.contains(row.verdict()));
        return failures;
    }

    private static void add(List<String> failures, String reason, List<ChaosRow> rows, Predicate<ChaosRow> fails) {
        List<String> cells = rows.stream()
                .filter(fails)
                .map(row -> row.candidate() + " is " + row.verdict() + " under " + row.scenario())
                .toList();
        if (!cells.isEmpty()) {
            failures.add(reason + ": " + String.join(", ", cells) + ".");
        }
    }
}
