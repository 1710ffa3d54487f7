package io.holdfast.chaos.check;

import java.util.ArrayList;
import java.util.List;

/** Two holds of one lock at the same time: {@code second} began while {@code first} lasted. */
record Overlap(Call first, Call second) {

    /** One for each hold that began inside another, paired with the one that lasted longest. */
    static List<Overlap> findAll(LockTimeline lock) {
        List<Overlap> overlaps = new ArrayList<>();
        Call longest = null;
        for (Call hold : lock.calls(Call::isHold, call -> call.returned).all()) {
            if (longest != null && hold.returned < longest.heldUntil()) {
                overlaps.add(new Overlap(longest, hold));
            }
            if (longest == null || hold.heldUntil() > longest.heldUntil()) {
                longest = hold;
            }
        }
        return overlaps;
    }

    void report(Findings findings) {
        boolean fenceable = first.token != 0 && second.token != 0 && first.token != second.token;
        long together = Math.min(first.heldUntil(), second.heldUntil()) - second.returned;
        findings.add(
                fenceable ? Anomaly.FENCEABLE_OVERLAP : Anomaly.OVERLAP,
                second.returned,
                () -> first.actor + " and " + second.actor + " both held the lock for " + Findings.span(together));
    }
}
