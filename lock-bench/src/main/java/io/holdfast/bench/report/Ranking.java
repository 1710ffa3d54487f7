package io.holdfast.bench.report;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The candidates of a run, ranked for one need by {@link #RULES}. It never asks whose lock a candidate is.
 *
 * @param played those of the need's faults that the run has
 * @param entrants best first
 */
record Ranking(Setting setting, List<String> played, List<Entrant> entrants) {
    static final String RULES = """
            1. A lock is out if one of the need's faults broke it or gave no verdict, if it was unavailable under all of
               them, if it missed one that the others went through, or if its benchmark failed.
            2. The rest are compared in pairs, under the faults that apply to both: a fault that is `not applicable` counts
               neither for a lock nor against it. Fewer `fenced` verdicts are better, and then fewer `unavailable`. Those
               that the fewest others beat go on.
            3. Of these, the one with the most operations per second wins. A gap no larger than the two errors together is a
               tie. A lock that was not timed cannot beat one that was, and is named beside it.""";

    private static final Comparator<List<ChaosRow>> BY_VERDICTS = Comparator.<List<ChaosRow>>comparingInt(
                    faults -> VerdictStyle.FENCED.among(faults).size())
            .thenComparingInt(faults -> VerdictStyle.UNAVAILABLE.among(faults).size());

    /**
     * @param figures null if it was not timed, or not under the whole load
     * @param objection why it is out; null if it is not
     * @param beatenBy how many of those that are not out did better under the faults; 0 if it is out itself
     */
    record Entrant(
            String candidate,
            List<ChaosRow> faults,
            @Nullable Figures figures,
            @Nullable String objection,
            long beatenBy) {
        double speed() {
            return figures == null ? -1 : figures.operationsPerSecond();
        }

        boolean isClearlyFasterThan(Entrant other) {
            return figures != null
                    && other.figures != null
                    && speed() - other.speed() > figures.error() + other.figures.error();
        }

        boolean isAsSafeAs(Entrant other) {
            return objection == null && beatenBy == other.beatenBy;
        }

        List<ChaosRow> applicable() {
            return faults.stream()
                    .filter(row -> VerdictStyle.of(row) != VerdictStyle.NOT_APPLICABLE)
                    .toList();
        }

        private Entrant among(List<Entrant> all) {
            long better = all.stream()
                    .filter(other -> objection == null && other.objection == null)
                    .filter(other -> BY_VERDICTS.compare(other.sharedWith(this), sharedWith(other)) < 0)
                    .count();
            return new Entrant(candidate, faults, figures, objection, better);
        }

        private List<ChaosRow> sharedWith(Entrant other) {
            List<String> theirs =
                    other.applicable().stream().map(ChaosRow::scenario).toList();
            return faults.stream()
                    .filter(row -> theirs.contains(row.scenario()))
                    .toList();
        }
    }

    static Ranking of(Need need, Setting setting, List<ChaosRow> faults, List<BenchRow> benchmarks) {
        List<ChaosRow> relevant = faults.stream()
                .filter(row -> need.faults().contains(row.scenario()))
                .toList();
        List<String> played =
                relevant.stream().map(ChaosRow::scenario).distinct().toList();
        List<Entrant> entrants = Stream.concat(
                        relevant.stream().map(ChaosRow::candidate),
                        benchmarks.stream()
                                .filter(row -> row.setting().equals(setting))
                                .map(BenchRow::candidate))
                .distinct()
                .map(candidate -> entrant(
                        candidate,
                        relevant.stream()
                                .filter(row -> row.candidate().equals(candidate))
                                .toList(),
                        played.size(),
                        BenchRow.find(benchmarks, candidate, setting)))
                .toList();
        return new Ranking(
                setting,
                played,
                entrants.stream()
                        .map(entrant -> entrant.among(entrants))
                        .sorted(Comparator.<Entrant, Boolean>comparing(entrant -> entrant.objection != null)
                                .thenComparingLong(Entrant::beatenBy)
                                .thenComparingDouble(entrant -> -entrant.speed()))
                        .toList());
    }

    private static Entrant entrant(String candidate, List<ChaosRow> faults, int played, @Nullable BenchRow timed) {
        Figures figures = timed == null || timed.overload() != null ? null : timed.figures();
        return new Entrant(candidate, faults, figures, objection(faults, played, timed), 0);
    }

    private static @Nullable String objection(List<ChaosRow> faults, int played, @Nullable BenchRow timed) {
        int applicable =
                faults.size() - VerdictStyle.NOT_APPLICABLE.among(faults).size();
        if (!VerdictStyle.BROKEN.among(faults).isEmpty()) {
            return "broken under " + scenarios(VerdictStyle.BROKEN.among(faults));
        }
        if (!VerdictStyle.UNKNOWN.among(faults).isEmpty()) {
            return "no verdict under " + scenarios(VerdictStyle.UNKNOWN.among(faults));
        }
        if (timed != null && timed.failure() != null) {
            return "its benchmark failed";
        }
        if (faults.isEmpty()) {
            return "not put through these faults";
        }
        if (applicable == 0) {
            return "these faults do not apply to it";
        }
        if (faults.size() < played) {
            return "not put through all of these faults";
        }
        return VerdictStyle.UNAVAILABLE.among(faults).size() == applicable ? "unavailable under every fault" : null;
    }

    private static String scenarios(List<ChaosRow> rows) {
        return CandidateNames.list(rows.stream().map(ChaosRow::scenario).toList());
    }

    /** None if all are out, and several in a tie. */
    List<Entrant> winners() {
        if (entrants.isEmpty()) {
            return List.of();
        }
        Entrant best = entrants.get(0);
        return entrants.stream()
                .filter(entrant -> entrant.isAsSafeAs(best))
                .filter(entrant -> best.figures == null || entrant.figures != null)
                .filter(entrant -> !best.isClearlyFasterThan(entrant))
                .toList();
    }

    /** The contest without its winners, and without those that only lack a timing to be compared with them. */
    Ranking amongTheRest() {
        List<Entrant> placed =
                Stream.concat(winners().stream(), untimedPeers().stream()).toList();
        return new Ranking(
                setting,
                played,
                entrants.stream().filter(entrant -> !placed.contains(entrant)).toList());
    }

    /** The candidates that did as well as the winners under the faults, but lack a comparable timing. */
    List<Entrant> untimedPeers() {
        List<Entrant> winners = winners();
        return entrants.stream()
                .filter(entrant -> !winners.isEmpty() && entrant.isAsSafeAs(winners.get(0)))
                .filter(entrant -> entrant.figures == null && !winners.contains(entrant))
                .toList();
    }

    /** Of the locks that some fault broke and some did not, those that the fewest broke. */
    List<Entrant> leastBroken() {
        List<Entrant> partly = entrants.stream()
                .filter(entrant -> broken(entrant) > 0
                        && broken(entrant) < entrant.applicable().size())
                .toList();
        int fewest = partly.stream().mapToInt(Ranking::broken).min().orElse(0);
        return partly.stream().filter(entrant -> broken(entrant) == fewest).toList();
    }

    static int broken(Entrant entrant) {
        return VerdictStyle.BROKEN.among(entrant.faults).size();
    }

    boolean isTimed() {
        return entrants.stream().map(Entrant::figures).anyMatch(Objects::nonNull);
    }
}
