package io.holdfast.bench.operator.doctor;

import io.holdfast.BackendOptions;
import io.holdfast.bench.operator.Times;
import io.holdfast.bench.operator.redis.Reply;
import io.holdfast.bench.operator.redis.Server;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Some round trips to one server, the quickest first. */
record Timing(String server, List<Trip> trips) {
    private static final int FEWEST_TRIPS = 3;
    private static final int MOST_TRIPS = 21;
    private static final Duration BUDGET = Duration.ofMillis(500);

    /** Paths and multi-name locks gather their keys under a lease of 2.5 s, whatever lease is asked for. */
    private static final Duration SLOW_FOR_PATHS = Duration.ofMillis(500);

    record Trip(Instant start, Duration length, Reply time) {}

    /** A refusal of TIME makes the trip just as well. */
    static Timing measure(Server server) {
        List<Trip> trips = new ArrayList<>();
        Duration spent = Duration.ZERO;
        while (trips.size() < FEWEST_TRIPS || (trips.size() < MOST_TRIPS && spent.compareTo(BUDGET) < 0)) {
            Instant start = Instant.now();
            long sent = System.nanoTime();
            Reply time = server.link().call("TIME");
            Duration length = Duration.ofNanos(System.nanoTime() - sent);
            trips.add(new Trip(start, length, time));
            spent = spent.plus(length);
        }
        trips.sort(Comparator.comparing(Trip::length));
        return new Timing(server.address(), trips);
    }

    Clocks.Reading clock() {
        Trip best = trips.get(0);
        Duration doubt = best.length.dividedBy(2);
        Instant said = Instant.EPOCH.plus(best.time.micros(), ChronoUnit.MICROS);
        return new Clocks.Reading(server, Duration.between(best.start.plus(doubt), said), doubt);
    }

    Verdict judgeLatency(Duration lease) {
        Duration median = trips.get(trips.size() / 2).length;
        Duration timeout = BackendOptions.defaults().commandTimeout();
        String finding = "A round trip from here takes " + Times.show(median) + " (at worst "
                + Times.show(trips.get(trips.size() - 1).length) + "), against a lease of " + Times.show(lease) + ".";
        String closer = "Move the clients closer to Redis, or find what keeps it busy (SLOWLOG).";
        String longer = "Use a lease of at least " + Times.show(median.multipliedBy(20)) + ". Or else: " + closer;
        if (median.compareTo(timeout) >= 0) {
            return Verdict.fail(finding + " That is more than the default command timeout.", closer);
        }
        if (median.compareTo(lease.dividedBy(3)) >= 0) {
            return Verdict.fail(finding + " Renewals, due every third of it, cannot keep up.", longer);
        }
        if (median.compareTo(lease.dividedBy(10)) >= 0) {
            return Verdict.warn(finding + " A few slow replies would lose the lock.", longer);
        }
        return median.compareTo(SLOW_FOR_PATHS) >= 0
                ? Verdict.warn(finding + " That is too slow for paths and multi-name locks.", closer)
                : Verdict.ok(finding);
    }
}
