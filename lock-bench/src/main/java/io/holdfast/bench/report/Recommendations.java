package io.holdfast.bench.report;

import io.holdfast.bench.report.Ranking.Entrant;
import io.holdfast.bench.report.chart.Scale;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Figures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Recommends a lock for each need from its {@link Ranking}, and says what speaks against it. */
final class Recommendations {
    private static final int MOST_FAULTS_NAMED = 4;

    /** A thread with less than this share of the fastest one's turns counts as starved. */
    private static final double NOT_STARVED = 0.5;

    private final Need need;
    private final List<ChaosRow> faults;
    private final List<Ranking> rankings;
    private final Ranking ranking;
    private final List<Entrant> winners;

    /** The winners, and those that beat them on the need's other workload. */
    private final List<Entrant> named;

    private final List<Card.Line> lines = new ArrayList<>();

    private Recommendations(Need need, List<ChaosRow> faults, List<BenchRow> benchmarks) {
        this.need = need;
        this.faults = faults;
        List<Ranking> all = need.settings().stream()
                .map(setting -> Ranking.of(need, setting, faults, benchmarks))
                .toList();
        rankings = all.stream().filter(Ranking::isTimed).toList();
        ranking = rankings.isEmpty() ? all.get(0) : rankings.get(0);
        winners = ranking.winners();
        named = Stream.concat(winners.stream(), upset().stream().flatMap(other -> other.winners().stream()))
                .toList();
    }

    static List<Card> all(List<ChaosRow> faults, List<BenchRow> benchmarks) {
        return Arrays.stream(Need.values())
                .map(need -> to(need, faults, benchmarks))
                .toList();
    }

    static Card to(Need need, List<ChaosRow> faults, List<BenchRow> benchmarks) {
        return new Recommendations(need, faults, benchmarks).card();
    }

    /** Which faults and workloads stand for each need. */
    static Table terms() {
        Table table = new Table(3, List.of("need", "faults", "timed on the first of these that was measured"));
        for (Need need : Need.values()) {
            table.add(List.of(
                    need.title(),
                    String.join(", ", need.faults()),
                    need.settings().stream().map(BenchTables::name).collect(Collectors.joining(", "))));
        }
        return table;
    }

    /** The whole ranking behind an answer. */
    static Table standings(Need need, List<ChaosRow> faults, List<BenchRow> benchmarks) {
        Table table = new Table(2, List.of("candidate", "under the faults", "ops/s", "error", "p99", "fairness"));
        for (Entrant entrant : new Recommendations(need, faults, benchmarks).ranking.entrants()) {
            Figures figures = entrant.figures();
            table.add(List.of(
                    CandidateNames.of(entrant.candidate()),
                    (entrant.objection() == null ? "" : "out: ") + underTheFaults(entrant),
                    figures == null ? Numbers.NONE : Numbers.whole(figures.operationsPerSecond()),
                    figures == null ? Numbers.NONE : Numbers.whole(figures.error()),
                    figures == null
                            ? Numbers.NONE
                            : Scale.time(figures.acquireMicros().p99()),
                    figures == null || figures.cost() == null
                            ? Numbers.NONE
                            : Numbers.hundredths(figures.cost().fairness())));
        }
        return table;
    }

    private Card card() {
        if (winners.isEmpty()) {
            withoutAWinner();
        } else {
            reasons();
            starvation();
            beyondTheNeed(VerdictStyle.BROKEN);
            beyondTheNeed(VerdictStyle.FENCED);
            addForEach("Lacks", named, this::lacks);
            others();
        }
        withADisk();
        // A failure of the rig must not hand the answer to another lock unnoticed.
        add(
                "Out for want of a verdict",
                names(ranking.entrants().stream()
                        .filter(entrant -> Ranking.broken(entrant) == 0
                                && !VerdictStyle.UNKNOWN.among(entrant.faults()).isEmpty())
                        .toList()));
        add(
                "Not in this run",
                CandidateNames.list(need.faults().stream()
                        .filter(fault -> !ranking.played().contains(fault))
                        .toList()));
        int played = ranking.played().size();
        String partial = played > 0 && played < need.faults().size()
                ? " The answer is provisional: this run has only " + played + " of its "
                        + need.faults().size() + " faults."
                : "";
        return new Card(need.title(), need.meaning() + partial, verdict(), List.copyOf(lines));
    }

    private String verdict() {
        if (ranking.played().isEmpty()) {
            return "No answer: none of its faults was run";
        }
        if (winners.isEmpty()) {
            return "No candidate qualifies";
        }
        String first = (winners.size() > 1 ? "A tie: " : "") + qualified(winners);
        return upset().map(other -> first + " on " + ranking.setting().workload() + "; " + qualified(other.winners())
                        + " on " + other.setting().workload())
                .orElse(first);
    }

    /** The ranking on the need's other workload, if the winners were timed there too, and all lost. */
    private Optional<Ranking> upset() {
        return rankings.stream()
                .filter(other -> !other.winners().isEmpty() && !other.equals(ranking))
                .filter(other -> other.entrants().stream()
                        .filter(this::isWinner)
                        .allMatch(same -> other.winners().get(0).isClearlyFasterThan(same)))
                .findFirst();
    }

    private boolean isWinner(Entrant entrant) {
        return winners.stream().anyMatch(winner -> winner.candidate().equals(entrant.candidate()));
    }

    /** A lock must not seem to have passed the faults that it was spared. */
    private static String qualified(List<Entrant> entrants) {
        return CandidateNames.list(entrants.stream()
                .map(entrant -> CandidateNames.of(entrant.candidate())
                        + (entrant.applicable().size() == entrant.faults().size()
                                ? ""
                                : " (" + entrant.applicable().size() + " of "
                                        + entrant.faults().size() + " faults apply)"))
                .toList());
    }

    private void withoutAWinner() {
        List<Entrant> closest = ranking.leastBroken();
        add("Closest", byOutcome(closest));
        costs(closest);
        settings(closest);
        add(
                "Only timed",
                byOutcome(ranking.entrants().stream()
                        .filter(entrant -> entrant.figures() != null && Ranking.broken(entrant) == 0)
                        .toList()));
        add(
                "Further off",
                byOutcome(ranking.entrants().stream()
                        .filter(entrant -> entrant.figures() != null && Ranking.broken(entrant) > 0)
                        .filter(entrant -> !closest.contains(entrant))
                        .toList()));
    }

    private void reasons() {
        addForEach("Faults", named, Recommendations::underTheFaults);
        costs(named);
        settings(named);
        addForEach(
                "Had a disk",
                named,
                winner -> winner.faults().stream()
                        .map(ChaosRow::disk)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(""));
        add(
                "Speed (" + BenchTables.name(ranking.setting()) + ")",
                winners.get(0).figures() == null ? "not measured" : timed(winners));
        for (Ranking other : rankings) {
            if (!other.winners().stream().allMatch(this::isWinner)) {
                add("On " + other.setting().workload() + " instead", timed(other.winners()));
            }
        }
    }

    private void settings(List<Entrant> entrants) {
        addForEach(
                "Ran with",
                entrants,
                entrant -> CandidateNames.list(entrant.faults().stream()
                        .flatMap(row -> row.settingsOrNone().stream())
                        .distinct()
                        .toList()));
    }

    /** Holdfast's backends behave alike, so the first of them stands for the others. */
    private void costs(List<Entrant> entrants) {
        Optional<Entrant> firstOfOurs = entrants.stream()
                .filter(entrant -> CandidateNames.isOurs(entrant.candidate()))
                .findFirst();
        addForEach(
                "Cost under these faults",
                entrants.stream()
                        .filter(entrant ->
                                !CandidateNames.isOurs(entrant.candidate()) || firstOfOurs.equals(Optional.of(entrant)))
                        .toList(),
                entrant -> FaultCosts.summary(entrant.faults(), faults));
    }

    /** A lock that wins on two workloads is named for the first on which it starves a thread. */
    private void starvation() {
        Set<String> told = new HashSet<>();
        for (Entrant winner :
                rankings.stream().flatMap(on -> on.winners().stream()).toList()) {
            Figures figures = winner.figures();
            Double fairness = figures == null || figures.cost() == null
                    ? null
                    : figures.cost().fairness();
            if (figures != null && fairness != null && fairness < NOT_STARVED && told.add(winner.candidate())) {
                add(
                        "But " + CandidateNames.of(winner.candidate()) + " serves unevenly",
                        "its slowest thread had " + Numbers.percent(fairness)
                                + " of the fastest one's turns, and one call in 1,000 waited "
                                + Scale.time(figures.acquireMicros().p999()) + " or more");
            }
        }
    }

    private void beyondTheNeed(VerdictStyle outcome) {
        Function<Entrant, List<ChaosRow>> cells = winner -> outcome.among(faults.stream()
                .filter(row -> row.candidate().equals(winner.candidate())
                        && !need.faults().contains(row.scenario()))
                .toList());
        group(
                        named,
                        winner -> cells.apply(winner).stream()
                                .map(ChaosRow::scenario)
                                .collect(Collectors.joining(" ")))
                .values()
                .forEach(alike -> {
                    List<ChaosRow> rows = cells.apply(alike.get(0));
                    int more = rows.size() - MOST_FAULTS_NAMED;
                    lines.add(new Card.Line(
                            "Beyond this need, " + names(alike) + (alike.size() == 1 ? " is " : " are ") + outcome.id
                                    + " under",
                            rows.subList(0, Math.min(MOST_FAULTS_NAMED, rows.size())),
                            more > 0 ? "and " + more + " more" : ""));
                });
    }

    private String lacks(Entrant entrant) {
        return CandidateNames.list(faults.stream()
                .filter(row -> row.candidate().equals(entrant.candidate()))
                .flatMap(row -> ChaosTables.lack(row).stream())
                .toList());
    }

    private void others() {
        List<Entrant> next = ranking.amongTheRest().winners();
        add("Next best", byOutcome(next));
        add(
                "As safe, but slower",
                names(ranking.entrants().stream()
                        .filter(entrant -> CandidateNames.isLibrary(entrant.candidate()) && !next.contains(entrant))
                        .filter(entrant -> entrant.isAsSafeAs(winners.get(0))
                                && winners.get(0).isClearlyFasterThan(entrant))
                        .toList()));
        add("As safe, but not timed", names(ranking.untimedPeers()));
        List<Entrant> faster = ranking.entrants().stream()
                .filter(entrant -> !next.contains(entrant) && entrant.isClearlyFasterThan(winners.get(0)))
                .toList();
        add(
                "Faster, but",
                byOutcome(faster.stream()
                        .filter(entrant -> Ranking.broken(entrant) == 0)
                        .toList()));
        add(
                "Faster, but broken",
                names(faster.stream()
                        .filter(entrant -> Ranking.broken(entrant) > 0)
                        .toList()));
    }

    /** Names the locks that a Redis without a disk sets back, since the other stores always have one. */
    private void withADisk() {
        List<Entrant> behind = ranking.entrants().stream()
                .filter(entrant -> !CandidateNames.isHandRolled(entrant.candidate()))
                .filter(entrant -> winners.isEmpty() || !entrant.isAsSafeAs(winners.get(0)))
                .toList();
        Function<String, String> safeUnder = scenario -> names(behind.stream()
                .filter(entrant -> VerdictStyle.SAFE.among(faults).stream()
                        .anyMatch(row -> row.candidate().equals(entrant.candidate())
                                && row.scenario().equals(scenario)))
                .toList());
        add(
                "With a disk under Redis",
                group(need.faultsWithADisk(), safeUnder).entrySet().stream()
                        .map(alike -> "safe under " + CandidateNames.list(alike.getValue()) + ": " + alike.getKey())
                        .collect(Collectors.joining("; ")));
    }

    /** One line, which names the locks only if they differ. */
    private void addForEach(String label, List<Entrant> entrants, Function<Entrant, String> text) {
        add(
                label,
                group(entrants, text).entrySet().stream()
                        .map(alike -> (alike.getValue().equals(entrants) && entrants.equals(named)
                                        ? ""
                                        : names(alike.getValue()) + ": ")
                                + alike.getKey())
                        .reduce((before, next) -> before + (before.endsWith(".") ? " " : ". ") + next)
                        .orElse(""));
    }

    private void add(String label, String text) {
        if (!text.isEmpty()) {
            lines.add(new Card.Line(label, text));
        }
    }

    /** By their text, without those that have none. */
    private static <T> Map<String, List<T>> group(List<T> items, Function<T, String> text) {
        Map<String, List<T>> groups =
                items.stream().collect(Collectors.groupingBy(text, LinkedHashMap::new, Collectors.toList()));
        groups.remove("");
        return groups;
    }

    private static String byOutcome(List<Entrant> entrants) {
        return group(entrants, Recommendations::underTheFaults).entrySet().stream()
                .map(alike -> timed(alike.getValue()) + ": " + alike.getKey())
                .collect(Collectors.joining(". "));
    }

    private static String underTheFaults(Entrant entrant) {
        List<String> counts = new ArrayList<>();
        for (VerdictStyle outcome : List.of(
                VerdictStyle.SAFE, VerdictStyle.FENCED, VerdictStyle.UNAVAILABLE, VerdictStyle.NOT_APPLICABLE)) {
            List<ChaosRow> rows = outcome.among(entrant.faults());
            if (!rows.isEmpty()) {
                counts.add(outcome.id.replace('-', ' ') + " under "
                        + (outcome == VerdictStyle.SAFE
                                ? rows.size() + " of " + entrant.faults().size()
                                : CandidateNames.list(
                                        rows.stream().map(ChaosRow::scenario).toList())));
            }
        }
        return Objects.requireNonNullElse(entrant.objection(), String.join("; ", counts));
    }

    private static String timed(List<Entrant> entrants) {
        return CandidateNames.list(entrants.stream()
                .map(entrant -> CandidateNames.of(entrant.candidate())
                        + (entrant.figures() == null ? "" : " at " + Numbers.withError(entrant.figures()) + " ops/s"))
                .toList());
    }

    private static String names(List<Entrant> entrants) {
        return CandidateNames.list(entrants.stream()
                .map(entrant -> CandidateNames.of(entrant.candidate()))
                .toList());
    }
}
