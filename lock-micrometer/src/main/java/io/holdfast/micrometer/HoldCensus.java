package io.holdfast.micrometer;

import io.holdfast.HoldInfo;
import io.holdfast.LockClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** What the gauges show. It asks the client, since a record kept from events would go wrong when one is dropped. */
final class HoldCensus {
    /** A scrape reads two gauges for each group. From this many holds, they share one count. */
    private static final int COSTLY = 1000;

    private static final long REUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LockClient client;
    private final Groups groups;
    private Map<String, Tally> tallies = Map.of();
    private long reuseUntil = System.nanoTime();

    HoldCensus(LockClient client, Groups groups) {
        this.client = client;
        this.groups = groups;
    }

    synchronized Tally of(String group) {
        if (System.nanoTime() - reuseUntil >= 0) {
            List<HoldInfo> holds = client.holds();
            tallies = new HashMap<>();
            for (HoldInfo hold : holds) {
                tallies.merge(groups.of(hold.name()), new Tally(1, hold.age()), Tally::plus);
            }
            reuseUntil = System.nanoTime() + (holds.size() < COSTLY ? 0 : REUSE_NANOS);
        }
        return tallies.getOrDefault(group, Tally.NONE);
    }

    /** The holds of one group. */
    record Tally(int count, Duration oldest) {
        static final Tally NONE = new Tally(0, Duration.ZERO);

        Tally plus(Tally other) {
            return new Tally(count + other.count, oldest.compareTo(other.oldest) > 0 ? oldest : other.oldest);
        }
    }
}
