package io.holdfast.bench.report;

import io.holdfast.bench.results.ChaosRow;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Chooses the cells of the matrix of defaults. The timeouts and leases with which the rig stages a fault do not count
 * as other settings here. If they did, the matrix would lose {@code race} and every Holdfast cell on five masters.
 */
final class DefaultCells {
    static final String STAGED = "the rig set a timeout or a lease to stage the fault";

    /** How {@code NonDefaultSetting} begins to word them. */
    static final List<String> STAGING = List.of("command timeout", "fixed lease", "max lease");

    private final List<ChaosRow> all;
    private final Set<String> candidatesLeftOut;
    private final Set<String> scenariosLeftOut;

    DefaultCells(List<ChaosRow> all) {
        this.all = all;
        candidatesLeftOut = all.stream()
                .map(ChaosRow::candidate)
                .distinct()
                .filter(candidate -> isMostlyReconfigured(row -> row.candidate().equals(candidate)))
                .collect(Collectors.toSet());
        // Such a scenario repeats another with a changed setting, so the locks that ignore the setting add nothing.
        scenariosLeftOut = all.stream()
                .filter(DefaultCells::isReconfigured)
                .filter(cell -> !isMostlyReconfigured(row -> row.candidate().equals(cell.candidate())
                        && row.topology().equals(cell.topology())))
                .map(ChaosRow::scenario)
                .collect(Collectors.toSet());
    }

    /** Tells a lock's own set-up from a setting that one scenario asks for. */
    private boolean isMostlyReconfigured(Predicate<ChaosRow> among) {
        return all.stream().filter(among).filter(DefaultCells::isReconfigured).count()
                > all.stream()
                        .filter(among)
                        .filter(DefaultCells::ranWithDefaults)
                        .count();
    }

    private static List<String> otherSettings(ChaosRow row) {
        return row.settingsOrNone().stream()
                .filter(setting -> STAGING.stream().noneMatch(setting::startsWith))
                .toList();
    }

    static boolean isReconfigured(ChaosRow row) {
        return !otherSettings(row).isEmpty();
    }

    /** A cell that was not played, or was cut short, may not have recorded its settings. */
    private static boolean ranWithDefaults(ChaosRow row) {
        VerdictStyle verdict = VerdictStyle.of(row);
        return verdict != VerdictStyle.NOT_APPLICABLE && verdict != VerdictStyle.UNKNOWN && !isReconfigured(row);
    }

    boolean contains(ChaosRow row) {
        return !isReconfigured(row)
                && !candidatesLeftOut.contains(row.candidate())
                && !scenariosLeftOut.contains(row.scenario());
    }

    /** For each lock that has cells outside the matrix of defaults because of its own settings: those, and its verdicts. */
    List<String> locksLeftOut() {
        List<ChaosRow> cells = all.stream()
                .filter(row -> isReconfigured(row) && !scenariosLeftOut.contains(row.scenario()))
                .toList();
        return cells.stream()
                .map(ChaosRow::candidate)
                .distinct()
                .map(candidate -> summary(
                        candidate,
                        cells.stream()
                                .filter(row -> row.candidate().equals(candidate))
                                .toList()))
                .toList();
    }

    private static String summary(String candidate, List<ChaosRow> cells) {
        List<String> settings = cells.stream()
                .flatMap(row -> otherSettings(row).stream())
                .distinct()
                .toList();
        return CandidateNames.of(candidate) + " with " + CandidateNames.list(settings) + " (broken under "
                + VerdictStyle.BROKEN.among(cells).size() + " of " + cells.size() + ")";
    }

    List<String> scenariosLeftOut() {
        return all.stream()
                .map(ChaosRow::scenario)
                .distinct()
                .filter(scenariosLeftOut::contains)
                .toList();
    }
}
