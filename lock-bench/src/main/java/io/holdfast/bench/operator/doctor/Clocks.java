package io.holdfast.bench.operator.doctor;

import io.holdfast.bench.operator.Times;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Whether the servers agree on the time, by which they end leases and draw tokens. Only what is certain counts. */
final class Clocks {
    private static final String CURE = "Run NTP on every host, and have it slew the clock, not step it.";
    private static final Duration FAR_FROM_HERE = Duration.ofSeconds(1);

    /**
     * One server's clock.
     *
     * @param lead how far it is ahead of this machine's
     * @param doubt by how much that may be wrong, either way
     */
    record Reading(String server, Duration lead, Duration doubt) {}

    private Clocks() {}

    static Verdict judge(List<Reading> readings, Duration lease) {
        Reading first = Collections.max(readings, Comparator.comparing(each -> each.lead.minus(each.doubt)));
        Reading last = Collections.min(readings, Comparator.comparing(each -> each.lead.plus(each.doubt)));
        Duration skew = first.lead.minus(last.lead);
        Duration certain = skew.minus(first.doubt).minus(last.doubt);
        Duration margin = lease.dividedBy(100).plusMillis(2);
        if (certain.compareTo(margin) > 0) {
            return Verdict.failIf(
                    certain.compareTo(lease.dividedBy(3)) > 0,
                    first.server + " is " + Times.show(skew) + " ahead of " + last.server + ", and holders allow for "
                            + Times.show(margin)
                            + ". A failover, or setting a clock right, can end leases that much early.",
                    CURE);
        }
        if (first.lead.abs().minus(first.doubt).compareTo(FAR_FROM_HERE) > 0) {
            return Verdict.warn(
                    "Redis's clock is " + Times.show(first.lead.abs())
                            + (first.lead.isNegative() ? " behind" : " ahead of")
                            + " this machine's. Clients' clocks do not matter, but if the wrong one is Redis's, setting"
                            + " it right moves the end of every lease.",
                    CURE);
        }
        return Verdict.ok(
                readings.size() == 1
                        ? "Redis's clock agrees with this machine's."
                        : "The clocks are not measurably more than " + Times.show(margin) + " apart.");
    }
}
