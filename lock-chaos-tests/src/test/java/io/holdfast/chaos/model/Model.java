package io.holdfast.chaos.model;

import java.util.List;
import java.util.Set;
import java.util.ArrayList;
import java.util.Collections;
import java.util.function.Predicate;
import io.holdfast.LockHandle;
import io.holdfast.chaos.history.Scope;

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

    /** What a try without waiting may come to. */
    Set<Outcome> outcomes(int thread, Scope asked) {
        List<Scope> own = scopesOf(open, hold -> hold.thread == thread);
        boolean covered = true;
        boolean waitsForItself = false;
        for (List<String> path : asked.paths()) {
            Scope part = new Scope(List.of(path), asked.shared());
            boolean partCovered = own.stream().anyMatch(held -> covers(held, part));
            waitsForItself |= !partCovered && own.stream().anyMatch(held -> conflict(held, part));
            covered &= partCovered;
        }
        if (waitsForItself) {
            return Set.of(Outcome.THROWS);
        }
        boolean taken = scopesOf(open, hold -> hold.thread != thread).stream().anyMatch(held -> conflict(held, asked));
        return Set.of(taken && !covered ? Outcome.BUSY : Outcome.GRANTED);
    }

    boolean isReentry(int thread, Scope asked) {
        List<Scope> own = scopesOf(open, hold -> hold.thread == thread);
        return asked.paths().stream()
                .allMatch(path -> own.stream().anyMatch(held -> covers(held, new Scope(List.of(path), asked.shared()))));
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
                .anyMatch(above -> lower.paths().stream().anyMatch(below -> Collections.indexOfSubList(below, above) == 0));
    }

    private static List<Scope> scopesOf(List<Hold> holds, Predicate<Hold> test) {
        return holds.stream().filter(test).map(hold -> hold.scope).toList();
    }
}
