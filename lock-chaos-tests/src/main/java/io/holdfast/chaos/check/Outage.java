package io.holdfast.chaos.check;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A time during which callers kept asking for a lock, and were not granted it.
 *
 * @param ended false if they stopped asking before a grant came, so that the real outage is longer
 */
public record Outage(long millis, boolean ended) {
    /** Callers pause between their calls. A longer pause than this ends an outage, since nobody saw what happened in it. */
    private static final long LONGEST_PAUSE_NANOS = 500_000_000;

    /** The time from a call's start to its end. */
    record Asking(long from, long to) {}

    /** The outages that these calls show between an instant and the next grant, which may be {@link Call#NEVER}. */
    static List<Outage> findAll(List<Asking> calls, long since, long nextGrant) {
        List<Asking> joined = new ArrayList<>();
        for (Asking call :
                calls.stream().sorted(Comparator.comparingLong(Asking::from)).toList()) {
            // A call without a length counts too: a refused connection can fail within the probe's millisecond.
            if (call.to <= since || call.from >= nextGrant) {
                continue;
            }
            long from = Math.max(call.from, since);
            long to = Math.min(call.to, nextGrant);
            int last = joined.size() - 1;
            if (last >= 0 && from - joined.get(last).to <= LONGEST_PAUSE_NANOS) {
                joined.set(last, new Asking(joined.get(last).from, Math.max(to, joined.get(last).to)));
            } else {
                joined.add(new Asking(from, to));
            }
        }
        return joined.stream()
                .map(each -> new Outage((each.to - each.from) / 1_000_000, each.to >= nextGrant - LONGEST_PAUSE_NANOS))
                .toList();
    }
}
