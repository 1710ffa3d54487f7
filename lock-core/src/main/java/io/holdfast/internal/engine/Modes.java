package io.holdfast.internal.engine;

import io.holdfast.LockMode;

/** How the modes relate. The scripts have the same table of conflicts. */
final class Modes {
    private Modes() {}

    static boolean conflict(LockMode one, LockMode other) {
        return one == LockMode.EXCLUSIVE
                || other == LockMode.EXCLUSIVE
                || (one != other && one != LockMode.INTENT_SHARED && other != LockMode.INTENT_SHARED);
    }

    /** Whether {@code held} keeps out everyone whom {@code wanted} would. */
    static boolean covers(LockMode held, LockMode wanted) {
        return held == wanted || held == LockMode.EXCLUSIVE || wanted == LockMode.INTENT_SHARED;
    }

    /** The mode that admits the most while it covers both. */
    static LockMode covering(LockMode one, LockMode other) {
        return covers(one, other) ? one : covers(other, one) ? other : LockMode.EXCLUSIVE;
    }

    static boolean isIntention(LockMode mode) {
        return mode == LockMode.INTENT_EXCLUSIVE || mode == LockMode.INTENT_SHARED;
    }

    /** What a path in this mode claims on its ancestors. */
    static LockMode intentionOf(LockMode mode) {
        return mode == LockMode.EXCLUSIVE ? LockMode.INTENT_EXCLUSIVE : LockMode.INTENT_SHARED;
    }
}
