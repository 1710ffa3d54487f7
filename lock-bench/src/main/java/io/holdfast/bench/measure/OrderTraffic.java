package io.holdfast.bench.measure;

import io.holdfast.bench.results.Orders;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.UnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.math3.distribution.ExponentialDistribution;
import org.apache.commons.math3.distribution.IntegerDistribution;
import org.apache.commons.math3.distribution.RealDistribution;
import org.apache.commons.math3.random.RandomGenerator;
import org.apache.commons.math3.random.Well19937c;

/** The callers of {@link Workload#ORDERS}, and what each of them does. */
final class OrderTraffic {
    /** The few seconds that are timed keep the hottest name as busy as the long run would, which most seeds miss. */
    private static final long SEED = 177;

    private final Orders orders;
    private final Duration timeout;
    private final Map<Integer, OverlapDetector> byRank = new ConcurrentHashMap<>();

    /** One caller. Rank 1 is the hottest name. */
    record Order(long dueNanos, int client, int rank, Duration hold) {}

    /** Poisson arrivals from a fixed seed. At another rate the same orders come, only faster or slower. */
    static final class Sequence {
        private final RandomGenerator random = new Well19937c(SEED);
        private final RealDistribution gaps = new ExponentialDistribution(random, 1);
        private final IntegerDistribution ranks;
        private final Orders orders;
        private final int clients;
        private double meanGaps;

        Sequence(Orders orders, int clients) {
            this.orders = orders;
            this.clients = clients;
            this.ranks = orders.ranks(random);
        }

        Order next() {
            long due = (long) (meanGaps * 1e9 / orders.perSecond());
            meanGaps += gaps.sample();
            double holdMicros = orders.shortestHoldMicros()
                    + random.nextDouble() * (orders.longestHoldMicros() - orders.shortestHoldMicros());
            int client = (int) (random.nextDouble() * clients);
            return new Order(due, client, ranks.sample(), Duration.ofNanos((long) (holdMicros * 1000)));
        }
    }

    OrderTraffic(Orders orders, Duration timeout) {
        this.orders = orders;
        this.timeout = timeout;
    }

    /** The rate at which the holds alone would keep the hottest name, or all the threads, busy all the time. */
    static double saturatingRate(Orders orders, int threads) {
        return Math.min(orders.perSecond() / orders.hottestBusy(), threads / orders.meanHoldSeconds());
    }

    Timetable timetable(List<CandidateClient> clients, int perSecond) {
        Sequence sequence = new Sequence(orders.at(perSecond), clients.size());
        return () -> {
            Order order = sequence.next();
            return new Timetable.Arrival(
                    order.dueNanos(),
                    (own, late) -> place(clients.get(order.client()), order.rank(), Work.waiting(order.hold()), late));
        };
    }

    /** Orders without a hold, for one thread to repeat. The real rate would take minutes to warm the code. */
    Operation warmUp(CandidateClient client, int thread) {
        IntegerDistribution ranks = orders.ranks(new Well19937c(SEED + 1 + thread));
        return () -> place(client, ranks.sample(), Work.NONE, 0);
    }

    /** Returns the wait from when the caller was due, which is at least the timeout for one who gave up. */
    private long place(CandidateClient client, int rank, Work work, long lateNanos) throws InterruptedException {
        long due = System.nanoTime() - lateNanos;
        Optional<Hold> hold = tryAcquire(client, rank, due + timeout.toNanos());
        long waited = System.nanoTime() - due;
        if (hold.isEmpty()) {
            return Math.max(waited, timeout.toNanos());
        }
        OverlapDetector name = byRank.computeIfAbsent(rank, any -> new OverlapDetector("two orders held one name"));
        Operation.workAndRelease(hold.get(), name.alone(work));
        return waited;
    }

    private static Optional<Hold> tryAcquire(CandidateClient client, int rank, long deadline)
            throws InterruptedException {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
            return Optional.empty();
        }
        try {
            return client.lock("bench:order:" + rank).tryAcquire(Duration.ofNanos(left));
        } catch (UnavailableException failure) {
            // Some locks throw if the wait ends before their server has answered, which is a timeout like any other.
            if (System.nanoTime() - deadline >= 0) {
                return Optional.empty();
            }
            throw failure;
        }
    }
}
