package io.holdfast.bench.measure;

import io.holdfast.bench.measure.Timetable.Arrival;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One run of callers that arrive whether or not earlier ones have been served. Each is timed from when it was due, so a
 * stall counts against every caller who arrived during it, not only the one that it held up. The load's threads serve
 * the arrivals in turn.
 */
final class OpenLoop {
    /** One rate's run. {@code latencies} is encoded as in {@link ForkMetrics}. */
    record Outcome(int perSecond, long unserved, String latencies) {}

    /** The timetable begins this much later, so that the threads have started. */
    private static final Duration LEAD = Duration.ofMillis(100);

    private static final double BEYOND_P99 = 0.01;

    private final Load load;
    private final int perSecond;
    private final long lengthNanos;
    private final long slowNanos;
    private final double mostSlow;
    private final Timetable timetable;
    private final long start;
    private final CountDownLatch over = new CountDownLatch(1);

    // The rest is guarded by this.
    private final Histogram latencies = ForkMetrics.newHistogram();
    private final long[] inTime = new long[Effort.ITERATIONS];
    private Arrival upcoming;
    private long begun;
    private long slow;
    private long unserved;

    /** A caller who waits for {@code slowFrom} or longer is slow. After {@code mostSlow} of them, the run is cut off. */
    private OpenLoop(Load load, int perSecond, Duration length, Duration slowFrom, double mostSlow) {
        this.load = load;
        this.perSecond = perSecond;
        this.lengthNanos = length.toNanos();
        this.slowNanos = slowFrom.toNanos();
        this.mostSlow = mostSlow;
        this.timetable = load.timetable(perSecond);
        this.upcoming = timetable.next();
        this.start = System.nanoTime() + LEAD.toNanos();
    }

    static OpenLoop run(Load load, int perSecond, Duration length) throws InterruptedException, ExecutionException {
        return run(load, perSecond, length, callers -> {});
    }

    /** {@code atEnd} is given the number of callers, while their threads are still alive. */
    static OpenLoop run(Load load, int perSecond, Duration length, LongConsumer atEnd)
            throws InterruptedException, ExecutionException {
        OpenLoop loop = new OpenLoop(load, perSecond, length, load.timeout(), Double.POSITIVE_INFINITY);
        loop.serve(atEnd);
        return loop;
    }

    /** Whether 99% of the callers have the lock within {@code p99}, and before their timeout. It ends early if not. */
    static boolean keeps(Load load, int perSecond, Duration length, Duration p99)
            throws InterruptedException, ExecutionException {
        Duration slowFrom = p99.compareTo(load.timeout()) < 0 ? p99 : load.timeout();
        // Twice the share, since the number of callers is random.
        double hopeless = 2 * BEYOND_P99 * perSecond * length.toNanos() / 1e9;
        OpenLoop loop = new OpenLoop(load, perSecond, length, slowFrom, hopeless);
        loop.serve(callers -> {});
        return loop.keptP99();
    }

    synchronized Outcome outcome() {
        return new Outcome(perSecond, unserved, ForkMetrics.encode(latencies));
    }

    synchronized Histogram latencies() {
        return latencies.copy();
    }

    synchronized long timeouts() {
        return slow;
    }

    /** For each iteration, the callers per second who were due in it and had the lock within their timeout. */
    synchronized List<Double> iterations() {
        return Arrays.stream(inTime)
                .mapToObj(callers -> callers * 1e9 * inTime.length / lengthNanos)
                .toList();
    }

    private void serve(LongConsumer atEnd) throws InterruptedException, ExecutionException {
        try {
            load.runUntil(
                    (done, elapsed) -> {
                        if (!hasEnded()) {
                            return false;
                        }
                        atEnd.accept(begun());
                        over.countDown();
                        return true;
                    },
                    this::serveNext);
        } finally {
            over.countDown();
        }
        recordUnserved();
    }

    private void serveNext(Operation operation) throws InterruptedException {
        Arrival arrival = take();
        if (arrival == null) {
            over.await();
            return;
        }
        long due = start + arrival.dueNanos();
        boolean cutOff = over.await(due - System.nanoTime(), TimeUnit.NANOSECONDS) && isCutOff();
        if (!cutOff) {
            record(arrival, arrival.call().make(operation, Math.max(0, System.nanoTime() - due)));
        }
    }

    private synchronized @Nullable Arrival take() {
        if (over.getCount() == 0 || !hasUpcoming()) {
            return null;
        }
        Arrival arrival = upcoming;
        upcoming = timetable.next();
        begun++;
        return arrival;
    }

    private synchronized boolean hasEnded() {
        long overtime = System.nanoTime() - start - lengthNanos;
        boolean allServed = !hasUpcoming() && latencies.getTotalCount() == begun;
        return isCutOff() || overtime >= (allServed ? 0 : load.patience().toNanos());
    }

    private synchronized void recordUnserved() {
        long end = System.nanoTime();
        while (!isCutOff() && hasUpcoming()) {
            record(upcoming, end - start - upcoming.dueNanos());
            upcoming = timetable.next();
            unserved++;
        }
    }

    private synchronized void record(Arrival arrival, long nanos) {
        latencies.recordValue(Math.max(0, nanos));
        if (nanos >= slowNanos) {
            slow++;
        } else {
            inTime[(int) (arrival.dueNanos() * inTime.length / lengthNanos)]++;
        }
    }

    private synchronized boolean hasUpcoming() {
        return upcoming.dueNanos() < lengthNanos;
    }

    private synchronized long begun() {
        return begun;
    }

    private synchronized boolean isCutOff() {
        return slow > mostSlow;
    }

    private synchronized boolean keptP99() {
        return !isCutOff() && slow <= BEYOND_P99 * latencies.getTotalCount();
    }
}
