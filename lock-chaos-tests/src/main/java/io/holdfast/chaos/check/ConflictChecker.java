package io.holdfast.chaos.check;

import io.holdfast.chaos.history.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Looks for overlaps and tokens out of order among shared holds, permits, paths and multi-name holds, and between those and the
 * plain locks. If two holds conflict, the path of one is a prefix of the other's. So each path is checked separately,
 * against the holds on it and below it.
 */
final class ConflictChecker {
    private final List<Call> writers = new ArrayList<>();
    private final List<Call> readers = new ArrayList<>();
    private final List<Call> permits = new ArrayList<>();
    private final List<Call> writersBelow = new ArrayList<>();
    private final List<Call> readersBelow = new ArrayList<>();

    private ConflictChecker() {}

    static void check(Map<String, LockTimeline> locks, Findings findings) {
        Map<List<String>, ConflictChecker> paths = new HashMap<>();
        locks.values().stream().flatMap(LockTimeline::allCalls).forEach(call -> file(call, paths));
        paths.forEach((path, checker) -> {
            LockTimeline plain = path.size() == 1 ? locks.get(path.get(0)) : null;
            checker.checkWith(plain == null ? List.of() : plain.plainCalls(), findings);
        });
    }

    private static void file(Call call, Map<List<String>, ConflictChecker> paths) {
        Scope scope = call.scope;
        if (scope == null) {
            return;
        }
        for (List<String> path : scope.paths()) {
            for (int depth = 1; depth < path.size(); depth++) {
                ConflictChecker above = paths.computeIfAbsent(path.subList(0, depth), absent -> new ConflictChecker());
                (scope.shared() ? above.readersBelow : above.writersBelow).add(call);
            }
            ConflictChecker own = paths.computeIfAbsent(path, absent -> new ConflictChecker());
            (scope.permits() > 0 ? own.permits : scope.shared() ? own.readers : own.writers).add(call);
        }
    }

    private void checkWith(List<Call> plain, Findings findings) {
        checkAfter(writers, writers, findings);
        checkBothWays(writers, plain, findings);
        for (List<Call> others : List.of(readers, permits, writersBelow, readersBelow)) {
            checkBothWays(writers, others, findings);
            checkBothWays(plain, others, findings);
        }
        checkBothWays(readers, writersBelow, findings);
        checkBothWays(permits, readers, findings);
        checkBothWays(permits, writersBelow, findings);
        PermitChecker.check(permits, findings);
    }

    private static void checkBothWays(List<Call> some, List<Call> others, Findings findings) {
        checkAfter(some, others, findings);
        checkAfter(others, some, findings);
    }

    private static void checkAfter(List<Call> rivals, List<Call> calls, Findings findings) {
        if (!rivals.isEmpty() && !calls.isEmpty()) {
            Overlap.findAll(rivals, calls).forEach(overlap -> overlap.report(findings));
            TokenOrderChecker.check(rivals, calls, findings);
        }
    }
}
