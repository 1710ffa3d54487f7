package io.holdfast.micrometer;

import io.holdfast.HoldInfo;
import io.holdfast.LockClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Counts the current holds for the gauges. It asks the client, because a count kept from events would go wrong when an
 * event is dropped.
 */
final class CurrentHolds {
    /**
     * A scrape reads two gauges for each group. From this many holds on, listing them is slow, so one count is reused
     * for a second.
     */
    private static final int MANY_HOLDS = 1000;

    private static final long REUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LockClient client;
    private final Groups groups;
    private Map<String, GroupHolds> byGroup = Map.of();
    private long reuseUntil = System.nanoTime();

    CurrentHolds(LockClient client, Groups groups) {
        this.client = client;
        this.groups = groups;
    }

    synchronized GroupHolds of(String group) {
        if (System.nanoTime() - reuseUntil >= 0) {
            List<HoldInfo> holds = client.holds();
            byGroup = new HashMap<>();
            for (HoldInfo hold : holds) {
                Duration age = hold.isOpenEnded() ? Duration.ZERO : hold.age();
                byGroup.merge(groups.of(hold.name()), new GroupHolds(1, age), GroupHolds::plus);
            }
            reuseUntil = System.nanoTime() + (holds.size() < MANY_HOLDS ? 0 : REUSE_NANOS);
        }
        return byGroup.getOrDefault(group, GroupHolds.NONE);
    }

    /** The holds of one group. */
    record GroupHolds(int count, Duration oldest) {
        static final GroupHolds NONE = new GroupHolds(0, Duration.ZERO);

        GroupHolds plus(GroupHolds other) {
            return new GroupHolds(count + other.count, oldest.compareTo(other.oldest) > 0 ? oldest : other.oldest);
        }
    }
}
