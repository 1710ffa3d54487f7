package io.holdfast.bench.report;

import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.report.Measure.Score;
import io.holdfast.bench.report.chart.Scale;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Setting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holdfast against the best library and the best hand-rolled lock, in one setting and by one measure.
 *
 * @param ours the usual backend, and not whichever did best
 * @param fair that backend's fair lock, which is never handed over inside a JVM
 * @param libraries how many were measured, of which {@code library} did best
 */
record Comparison(
        Score ours,
        @Nullable Score fair,
        @Nullable Score library,
        int libraries,
        @Nullable Score handRolled) {
    private static final List<String> ON_ONE_NAME = List.of(Workload.HOT_CLIENTS.id(), Workload.HOT_THREADS.id());

    /** A queue that moves as fast as ours has waits as short. Waits this many times as long mean that callers barge. */
    private static final double UNFAIR_WAITS = 2;

    /** With fewer commands than this for each operation, most operations cannot have reached Redis. */
    private static final double FEWEST_COMMANDS = 1;

    /** Empty unless both Holdfast and another lock have the figure. */
    static Optional<Comparison> of(List<BenchRow> rows, Setting setting, Measure measure) {
        List<Score> bestFirst = rows.stream()
                .filter(row -> row.setting().equals(setting))
                .flatMap(row -> measure.of(row).stream())
                .sorted(Comparator.comparingDouble(Score::merit).reversed())
                .toList();
        List<Score> libraries = bestFirst.stream()
                .filter(score -> CandidateNames.isLibrary(id(score)))
                .toList();
        Optional<Score> handRolled = bestFirst.stream()
                .filter(score -> CandidateNames.isHandRolled(id(score)))
                .findFirst();
        return CandidateNames.OURS.stream()
                .flatMap(backend -> find(bestFirst, backend).stream())
                .findFirst()
                .map(ours -> new Comparison(
                        ours,
                        find(bestFirst, id(ours) + "-fair").orElse(null),
                        libraries.isEmpty() ? null : libraries.get(0),
                        libraries.size(),
                        handRolled.orElse(null)))
                .filter(comparison -> !comparison.rivals().isEmpty());
    }

    private static Optional<Score> find(List<Score> scores, String candidate) {
        return scores.stream().filter(score -> id(score).equals(candidate)).findFirst();
    }

    static String id(Score score) {
        return score.row().candidate();
    }

    Setting setting() {
        return ours.row().setting();
    }

    String title() {
        return BenchTables.brief(setting()) + ": " + ours.meaning();
    }

    List<Score> rivals() {
        return Stream.of(library, handRolled).filter(Objects::nonNull).toList();
    }

    List<Score> scores() {
        return Stream.concat(Stream.of(ours), rivals().stream()).toList();
    }

    String forks() {
        return Numbers.range(
                scores().stream().map(Score::forks).filter(forks -> forks > 0).toList());
    }

    /** Holdfast's result, such as "wins, 2.70x" or "ties, 1.02x". */
    String against(Score rival) {
        return outcome(ours, rival);
    }

    private static String outcome(Score ours, Score rival) {
        String ratio = Numbers.ratio(ours.over(rival));
        if (ours.error() == null || rival.error() == null) {
            return ratio + ", error unknown";
        }
        if (ours.clearlyBeats(rival)) {
            return "wins, " + ratio;
        }
        return (rival.clearlyBeats(ours) ? "loses, " : "ties, ") + ratio;
    }

    /** Whether a rival that Holdfast does not beat keeps up by letting some callers wait much longer. */
    boolean isUnfair(Score rival) {
        return ON_ONE_NAME.contains(setting().workload())
                && !ours.clearlyBeats(rival)
                && longWait(rival) > UNFAIR_WAITS * longWait(ours);
    }

    /** Whether Holdfast wins with operations that mostly stay inside the JVM. */
    boolean leadsByHandingOver() {
        Double commands = ours.figures().commandsPerOperation();
        return ON_ONE_NAME.contains(setting().workload())
                && commands != null
                && commands < FEWEST_COMMANDS
                && rivals().stream().anyMatch(ours::clearlyBeats);
    }

    /** For each rival that beats Holdfast, such as "to v4 on alone, by 1.52x". */
    List<String> losses() {
        return rivals().stream()
                .filter(rival -> rival.clearlyBeats(ours))
                .map(rival -> "to " + id(rival) + " on " + place()
                        + (ours.value() > 0 ? ", by " + Numbers.ratio(rival.over(ours)) : "")
                        + (ours.error() == null || rival.error() == null ? " in one fork" : ""))
                .toList();
    }

    List<String> ties() {
        return rivals().stream()
                .filter(rival -> !rival.clearlyBeats(ours) && !ours.clearlyBeats(rival))
                .map(rival -> "with " + id(rival) + " on " + place())
                .toList();
    }

    /** The cells that were timed while the JIT compiler was still busy. */
    List<String> coldCells() {
        return scores().stream()
                .filter(score -> score.figures().compilerShare() > BenchTables.COLD_COMPILER_SHARE)
                .map(score -> id(score) + " on " + BenchTables.brief(setting()))
                .toList();
    }

    private String place() {
        return BenchTables.brief(setting()) + (ours.measure() == Measure.THROUGHPUT ? "" : " (" + ours.meaning() + ")");
    }

    /** Whole sentences on what lies behind the figures; empty if they speak for themselves. */
    Optional<String> explanation() {
        List<String> sentences = new ArrayList<>();
        for (Score rival : rivals()) {
            if (isUnfair(rival)) {
                sentences.add(id(rival) + " gets its speed by being unfair: one call in 1,000 waits "
                        + Scale.time(longWait(rival)) + " or more, against Holdfast's " + Scale.time(longWait(ours))
                        + ".");
            }
        }
        if (leadsByHandingOver()) {
            sentences.add("Holdfast's lead comes from handing the lock over inside one JVM: it sends "
                    + Numbers.hundredths(ours.figures().commandsPerOperation()) + " commands for each operation.");
            Score without = fair;
            if (without != null) {
                sentences.add("Its fair lock, which never does that, makes " + without.text() + " ops/s: against "
                        + String.join(
                                "; against ",
                                rivals().stream()
                                        .map(rival -> id(rival) + " it " + outcome(without, rival))
                                        .toList())
                        + ".");
            }
        }
        return sentences.isEmpty()
                ? Optional.empty()
                : Optional.of("On " + place() + ", " + String.join(" ", sentences));
    }

    private static double longWait(Score score) {
        return score.figures().acquireMicros().p999();
    }
}
