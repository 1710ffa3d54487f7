package io.holdfast.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.internal.util.WriteCoalescing;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Decides how many keys of one call go into a batch of requests, from how long its earlier batches took. A client with little CPU cannot
 * handle a thousand requests within a command timeout. Sent at once they would all fail, and the renewals of its other locks with them.
 */
final class BatchSizer {
    /** So many always go together. That is enough for any path, and a smaller batch says little about the time for each key. */
    static final int LEAST = 32;

    private static final int GROWTH = 4;

    /** The round trips in which growing batches take and confirm the most names that a call can have. */
    private static final int ROUND_TRIPS_TO_GROW = 6;

    /** How long a batch may take beyond a round trip. It is under half the time between two renewals of a provisional lease. */
    private static final long BUDGET = 400 * Nanos.MILLISECOND;

    private static final double RENEWABLE_BATCHES = 1.5;

    private static final Batch NONE = new Batch(0, 0);

    private record Batch(int size, long nanos) {}

    private final LongSupplier nanoTime;
    private final long commandTimeout;
    private final long callEnds;

    @GuardedBy("this")
    private long quickest = Nanos.NEVER;

    /**
     * The part of a batch's time that does not grow with its size, from the first two sizes. On a cluster that can be far more than
     * {@link #quickest}, since the first name may lie on a near master and others on a distant one.
     */
    @GuardedBy("this")
    private long fixedTime;

    @GuardedBy("this")
    private int largest;

    @GuardedBy("this")
    private Batch last = NONE;

    @GuardedBy("this")
    private Batch beforeLast = NONE;

    BatchSizer(LongSupplier nanoTime, long commandTimeout, long callEnds) {
        this.nanoTime = nanoTime;
        this.commandTimeout = commandTimeout;
        this.callEnds = callEnds;
    }

    /** How many requests are answered within the budget. One pause does not lower it, and until two batches are over it has no bound. */
    synchronized int capacity() {
        return Math.max(capacityShownBy(last), capacityShownBy(beforeLast));
    }

    /** How many keys can be renewed under a provisional lease, with time left for other requests. */
    int renewable() {
        return (int) (RENEWABLE_BATCHES * capacity());
    }

    /** How many more it may take under such a lease. Here one batch is evidence enough, since too many would overload the client. */
    synchronized int roomBeside(int kept) {
        return (int) (RENEWABLE_BATCHES * (beforeLast.equals(NONE) ? capacityShownBy(last) : capacity())) - kept;
    }

    /**
     * Batches grow step by step, unless the call would end before they have. Only a second size tells distance from slowness, so one is
     * tried whatever the first showed. No new size could take over half the command timeout, even if it was slowness after all.
     */
    synchronized int nextSize() {
        int safe = Math.max(largest, fitting(last, quickest, commandTimeout / 2));
        int size = largest <= LEAST ? safe : Math.min(safe, capacityShownBy(last));
        boolean hurried = largest > 0 && (callEnds - nanoTime.getAsLong()) / ROUND_TRIPS_TO_GROW < roundTrip();
        return hurried ? size : Math.min(size, Math.max(LEAST, GROWTH * largest));
    }

    /**
     * Notes a batch that is over. Unless all of it succeeded it can only show slowness, since a refusal or a failure need not have come
     * from Redis.
     */
    synchronized void record(int size, long sentAt, boolean succeeded) {
        Batch batch = new Batch(size, nanoTime.getAsLong() - sentAt);
        if (succeeded) {
            // Two sizes that are closer would mostly show noise.
            if (largest == LEAST && size >= LEAST + LEAST / 2) {
                long eachKey = Math.max(0, batch.nanos() - last.nanos()) / Math.max(1, size - last.size());
                fixedTime = batch.nanos() - size * eachKey;
            }
            fixedTime = size >= LEAST ? Math.min(fixedTime, batch.nanos()) : fixedTime;
            quickest = Math.min(quickest, batch.nanos());
            largest = Math.max(largest, size);
        }
        if (size >= LEAST && (succeeded || capacityShownBy(batch) < capacityShownBy(last))) {
            beforeLast = last;
            last = batch;
        }
    }

    @GuardedBy("this")
    private long roundTrip() {
        return Math.max(quickest, fixedTime);
    }

    @GuardedBy("this")
    private int capacityShownBy(Batch batch) {
        return fitting(batch, roundTrip(), Math.min(BUDGET, commandTimeout / 4));
    }

    /** How many requests are answered in this time beyond the round trip, at the batch's pace. */
    private static int fitting(Batch batch, long roundTrip, long nanos) {
        long queued = batch.nanos() - roundTrip;
        return queued <= 0 ? Integer.MAX_VALUE : Math.max(LEAST, (int) ((double) batch.size() * nanos / queued));
    }

    /** Makes the requests, one batch after another, and stops after a batch with a failure. */
    CompletableFuture<Void> inBatches(List<Supplier<CompletableFuture<Void>>> requests) {
        int size = Math.min(nextSize(), requests.size());
        long sentAt = nanoTime.getAsLong();
        CompletableFuture<Void> batch = WriteCoalescing.during(() -> CompletableFuture.allOf(
                requests.subList(0, size).stream().map(Supplier::get).toArray(CompletableFuture<?>[]::new)));
        return size == requests.size()
                ? batch
                : batch.thenCompose(answered -> {
                    record(size, sentAt, true);
                    return inBatches(requests.subList(size, requests.size()));
                });
    }
}
