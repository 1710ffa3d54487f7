package io.holdfast.chaos.check;

import io.holdfast.chaos.history.Event;

/**
 * Reads the protected resource's answers. Each write says what it replaced, so a lost update shows in that one event,
 * even if the other writer was killed before it could record anything.
 */
final class LostUpdateChecker {
    private LostUpdateChecker() {}

    static void check(Event access, Findings findings) {
        if (access.type() == Event.Type.FENCED) {
            findings.add(
                    Anomaly.STALE_ACCESS, access.at(), () -> "the resource refused " + access.actor() + "'s old token");
        } else if (access.read() != access.replaced()) {
            findings.add(
                    Anomaly.LOST_UPDATE,
                    access.at(),
                    () -> "lost update: " + access.actor() + " read " + access.read() + " and overwrote "
                            + access.replaced());
        }
    }
}
