package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockMode;
import io.holdfast.LockOptions;
import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.util.Unavailable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Until when a key stays taken, and in which mode, whether or not its holder is still there. */
record MinHold(long until, LockMode mode) {

    /**
     * The lease to ask for. It covers the minimum hold, which therefore outlasts the process. It is fixed, because such a lease is
     * never granted in part, as by a hand-over or from the last holder in this client.
     */
    static Lease firstLease(LockOptions options) {
        Duration least = options.minHold().orElse(null);
        if (least == null) {
            return options.lease();
        }
        Duration usual = options.lease().duration();
        return Lease.fixed(least.compareTo(usual) > 0 ? least : usual);
    }

    /**
     * How long a single try may take. A try that is held up, as by a recovery, may outlast the whole minimum hold of a rival that began at
     * the same time, and would then repeat its work. The other half is for the rival's head start.
     */
    static long longestTry(Duration minHold) {
        return minHold.toNanos() / 2;
    }

    static LockUnavailableException grantedTooLate(String name) {
        String why =
                "the try took more than half of the minimum hold, so another caller may have had its turn meanwhile.";
        return Unavailable.lock(name, Reason.UNREACHABLE, why, null);
    }

    /** What satisfies both an earlier minimum hold and that of a call which has the key in this mode. Null if neither has one. */
    static @Nullable MinHold join(@Nullable MinHold earlier, Requester requester, LockMode mode) {
        Long end = requester.minHoldEnd;
        if (end == null) {
            return earlier;
        }
        return earlier == null
                ? new MinHold(end, mode)
                : new MinHold(Nanos.later(earlier.until, end), Modes.covering(earlier.mode, mode));
    }

    boolean isOver(long now) {
        return Nanos.reached(now, until);
    }
}
