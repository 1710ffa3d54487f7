package io.holdfast.chaos.check;

import io.holdfast.chaos.check.LockTimeline.Sorted;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A holder that learned of its loss.
 *
 * @param lateBy how long after the next grant; zero if it knew before
 */
record LossNotice(String holder, long lateBy) {
    static final Comparator<LossNotice> BY_LATENESS = Comparator.comparingLong(LossNotice::lateBy);

    static Stream<LossNotice> findAll(LockTimeline lock) {
        Sorted holds = lock.calls(Call::isHold, call -> call.returned);
        return holds.all().stream()
                .filter(hold -> hold.toldOfLoss != Call.NEVER && hold.toldOfLoss <= hold.releasing)
                .map(hold -> {
                    List<Call> next = holds.between(hold.returned + 1, hold.toldOfLoss);
                    return new LossNotice(hold.actor, next.isEmpty() ? 0 : hold.toldOfLoss - next.get(0).returned);
                });
    }

    String describe() {
        return holder + " knew of the loss "
                + (lateBy == 0 ? "before anyone else got in" : Findings.span(lateBy) + " after the next grant");
    }
}
