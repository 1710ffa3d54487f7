package io.holdfast.chaos.model;

import io.holdfast.LockHandle;
import io.holdfast.chaos.history.Scope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The conflict rules as a user reads them. It knows threads, paths, readers and writers, and no intention modes. */
final class Model {
    enum Outcome {
        GRANTED,
        BUSY,
        THROWS
    }

    /** One open or closed handle. Two that look alike are still two, so lists of them go by identity. */
    static final class Hold {
        final int thread;
        final Scope scope;
        final LockHandle handle;

        Hold(int thread, Scope scope, LockHandle handle) {
            this.thread = thread;
            this.scope = scope;
            this.handle = handle;
        }
    }

    private final List<Hold> open = new ArrayList<>();
    private final List<Hold> ever = new ArrayList<>();

    List<Hold> open() {
        return List.copyOf(open);
    }

    void add(Hold hold) {
        open.add(hold);
        ever.add(hold);
    }

    void remove(Hold hold) {
        open.remove(hold);
    }

    /** What a try without waiting may come to. There is a choice only in the two corners that are described below. */
    Set<Outcome> outcomes(int thread, Scope asked) {
        List<Scope> own = scopesOf(open, hold -> hold.thread == thread);
        Set<Outcome> outcomes = EnumSet.of(
                outcome(own, scopesOf(open, hold -> hold.thread != thread), asked),
                outcome(widened(hold -> hold.thread == thread), widened(hold -> hold.thread != thread), asked));
        if (meetsOwnHoldBelowItsCover(own, asked)) {
            outcomes.add(Outcome.THROWS);
        }
        return outcomes;
    }

    boolean isReentry(int thread, Scope asked) {
        return uncovered(widened(hold -> hold.thread == thread), asked).isEmpty();
    }

    private static Outcome outcome(List<Scope> own, List<Scope> others, Scope asked) {
        if (uncovered(own, asked).stream().anyMatch(part -> own.stream().anyMatch(held -> clash(held, part)))) {
            return Outcome.THROWS;
        }
        return anyConflict(others, asked) ? Outcome.BUSY : Outcome.GRANTED;
    }

    /** A writer that keeps both the read side and a write below it has not downgraded yet. */
    private List<Scope> widened(Predicate<Hold> whose) {
        List<Scope> held = scopesOf(open, whose);
        return held.stream()
                .map(scope -> held.stream().anyMatch(lower -> !lower.shared() && isAtOrAbove(scope, lower))
                        ? new Scope(scope.paths(), false)
                        : scope)
                .toList();
    }

    /** Holding an ancestor does not excuse an upgrade, or a parent after its child, further down. */
    private static boolean meetsOwnHoldBelowItsCover(List<Scope> own, Scope asked) {
        return asked.paths().get(0).size() > 1
                && own.stream()
                        .noneMatch(held -> covers(held, asked) && held.paths().equals(asked.paths()))
                && own.stream().anyMatch(held -> clash(held, asked) && !covers(held, asked));
    }

    /** Within one thread even a reader may not go from a child to its parent. */
    private static boolean clash(Scope held, Scope asked) {
        return conflict(held, asked) || isAtOrAbove(asked, held);
    }

    private static List<Scope> uncovered(List<Scope> own, Scope asked) {
        return asked.paths().stream()
                .map(path -> new Scope(List.of(path), asked.shared()))
                .filter(part -> own.stream().noneMatch(held -> covers(held, part)))
                .toList();
    }

    private static boolean anyConflict(List<Scope> holds, Scope asked) {
        return holds.stream().anyMatch(held -> conflict(held, asked));
    }

    /** The tokens of the holds so far that pass the test. */
    List<Long> tokens(Predicate<Hold> test) {
        return ever.stream().filter(test).map(hold -> hold.handle.token()).toList();
    }

    static boolean conflict(Scope one, Scope other) {
        return !(one.shared() && other.shared()) && (isAtOrAbove(one, other) || isAtOrAbove(other, one));
    }

    private static boolean covers(Scope held, Scope asked) {
        return (!held.shared() || asked.shared()) && isAtOrAbove(held, asked);
    }

    private static boolean isAtOrAbove(Scope upper, Scope lower) {
        return upper.paths().stream()
                .anyMatch(above ->
                        lower.paths().stream().anyMatch(below -> Collections.indexOfSubList(below, above) == 0));
    }

    private static List<Scope> scopesOf(List<Hold> holds, Predicate<Hold> test) {
        return holds.stream().filter(test).map(hold -> hold.scope).toList();
    }
}
