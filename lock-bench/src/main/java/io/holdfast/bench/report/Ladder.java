package io.holdfast.bench.report;

import io.holdfast.bench.results.ChaosRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The locks from the simplest to Holdfast, as steps. Only their order and descriptions are fixed. What each step fixes
 * comes from the results.
 */
final class Ladder {
    static final String EXPLANATION = """
            Under each fault, a step is compared with the nearest step before it that went through the same one. It *fixes* the
            fault if it is safe and that step was not, and *softens* it if it is fenced or unavailable where that step was
            broken. Of the faults that it *leaves*, those that are mended soonest come first.""";

    private static final String FIVE_MASTER = "five-master";
    private static final int MOST_LEFT = 4;

    private record Step(String title, String adds, List<ChaosRow> cells) {}

    private final List<ChaosRow> judged;
    private final List<Step> steps = new ArrayList<>();

    private Ladder(List<ChaosRow> rows) {
        judged = rows.stream()
                .filter(row -> VerdictStyle.of(row) != VerdictStyle.NOT_APPLICABLE
                        && VerdictStyle.of(row) != VerdictStyle.UNKNOWN)
                .toList();
        step("v1", "GET, then SET; DEL to release.", of("v1"));
        step("setnx", "Tests and sets in one command, then adds an expiry.", of("setnx"));
        step("v2", "Sets the key and its expiry in one command.", of("v2"));
        step("v3", "Stores an owner, and reads it before it deletes.", of("v3"));
        step("v4", "Compares and deletes in one script.", of("v4"));
        Predicate<ChaosRow> onFive = row -> row.topology().equals(FIVE_MASTER);
        step(
                "Redisson",
                "RLock: renewal, re-entry and a replica check.",
                of("redisson").and(onFive.negate()));
        step("Redisson, fenced", "RFencedLock: adds a token.", of("redisson-fenced"));
        step(
                "RedLock",
                "Redisson's lock on a majority of five masters.",
                of("redisson").and(onFive));
        CandidateNames.OURS.stream()
                .filter(backend -> judged.stream().anyMatch(of(backend)))
                .findFirst()
                .ifPresent(backend -> step(
                        CandidateNames.of(backend),
                        "Locks and tokens that outlast lost data, a loss signal, clean-up after failed calls, a restart check.",
                        of(backend)));
    }

    /** Empty unless the run has two steps to compare. */
    static List<Card> of(List<ChaosRow> rows) {
        Ladder ladder = new Ladder(rows);
        List<Card> cards = new ArrayList<>();
        Map<String, VerdictStyle> before = new HashMap<>();
        for (int i = 0; i < ladder.steps.size(); i++) {
            cards.add(ladder.card(i, before));
            ladder.steps.get(i).cells.forEach(cell -> before.put(cell.scenario(), VerdictStyle.of(cell)));
        }
        return cards.size() < 2 ? List.of() : cards;
    }

    private static Predicate<ChaosRow> of(String candidate) {
        return row -> row.candidate().equals(candidate);
    }

    private void step(String title, String adds, Predicate<ChaosRow> belongs) {
        List<ChaosRow> cells = judged.stream().filter(belongs).toList();
        if (!cells.isEmpty()) {
            steps.add(new Step(title, adds, cells));
        }
    }

    private Card card(int index, Map<String, VerdictStyle> before) {
        Step step = steps.get(index);
        List<ChaosRow> fixed = new ArrayList<>();
        List<ChaosRow> softened = new ArrayList<>();
        List<ChaosRow> worse = new ArrayList<>();
        boolean compared = false;
        for (ChaosRow cell : step.cells) {
            VerdictStyle earlier = before.get(cell.scenario());
            if (earlier != null) {
                compared = true;
                if (isBetter(VerdictStyle.of(cell), earlier)) {
                    (VerdictStyle.of(cell) == VerdictStyle.SAFE ? fixed : softened).add(cell);
                } else if (isBetter(earlier, VerdictStyle.of(cell))) {
                    worse.add(cell);
                }
            }
        }
        List<Card.Line> lines = new ArrayList<>();
        if (index > 0) {
            String none = compared
                    ? "none of this run's faults"
                    : "not comparable, since no earlier step went through its faults";
            lines.add(new Card.Line("Fixes", fixed, fixed.isEmpty() ? none : ""));
        }
        if (!softened.isEmpty()) {
            lines.add(new Card.Line("Softens", softened, ""));
        }
        if (!worse.isEmpty()) {
            lines.add(new Card.Line("Does worse under", worse, ""));
        }
        lines.add(leaves(index));
        int broken = VerdictStyle.BROKEN.among(step.cells).size();
        return new Card(
                step.title, step.adds, "Broken under " + broken + " of " + step.cells.size() + " faults", lines);
    }

    /**
     * What a step leaves unsolved. The last step, and one that is seldom broken, list every verdict that is not {@code
     * safe}.
     */
    private Card.Line leaves(int index) {
        List<ChaosRow> cells = steps.get(index).cells;
        List<ChaosRow> broken = new ArrayList<>(VerdictStyle.BROKEN.among(cells));
        if (broken.size() < MOST_LEFT || index == steps.size() - 1) {
            List<ChaosRow> unsafe = new ArrayList<>(broken);
            unsafe.addAll(VerdictStyle.FENCED.among(cells));
            unsafe.addAll(VerdictStyle.UNAVAILABLE.among(cells));
            return new Card.Line("Leaves", unsafe, unsafe.isEmpty() ? "none of this run's faults" : "");
        }
        broken.sort(Comparator.comparingInt(cell -> stepThatFixes(cell, index)));
        int more = broken.size() - MOST_LEFT;
        return new Card.Line(
                "Leaves",
                broken.subList(0, Math.min(MOST_LEFT, broken.size())),
                more > 0 ? "and " + more + " more" : "");
    }

    private int stepThatFixes(ChaosRow broken, int after) {
        for (int index = after + 1; index < steps.size(); index++) {
            for (ChaosRow cell : steps.get(index).cells) {
                if (cell.scenario().equals(broken.scenario()) && VerdictStyle.of(cell) != VerdictStyle.BROKEN) {
                    return index;
                }
            }
        }
        return steps.size();
    }

    private static boolean isBetter(VerdictStyle one, VerdictStyle other) {
        return one != other && (one == VerdictStyle.SAFE || other == VerdictStyle.BROKEN);
    }
}
