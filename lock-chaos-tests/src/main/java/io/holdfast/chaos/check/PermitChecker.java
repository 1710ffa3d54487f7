package io.holdfast.chaos.check;

import io.holdfast.chaos.check.LockTimeline.Sorted;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;

/** Looks for more holders of one semaphore at a time than it has permits. */
final class PermitChecker {
    private PermitChecker() {}

    static void check(List<Call> calls, Findings findings) {
        PriorityQueue<Long> ends = new PriorityQueue<>();
        for (Call hold : Sorted.of(calls, Call::isHold, call -> call.returned).all()) {
            while (!ends.isEmpty() && ends.peek() <= hold.returned) {
                ends.remove();
            }
            int permits = Objects.requireNonNull(hold.scope).permits();
            int others = ends.size();
            if (others >= permits) {
                findings.add(
                        Anomaly.OVERLAP,
                        hold.returned,
                        () -> hold.actor + " got one of " + permits + " permits while " + others + " were held");
            }
            ends.add(hold.heldUntil());
        }
    }
}
