package io.holdfast.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.internal.util.WriteCoalescing;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Decides how many keys of one call go into a batch of requests, from how long its earlier batches took. A client with little CPU cannot
 * handle a thousand requests within a command timeout. Sent at once they would all fail, and the renewals of its other locks with them.
 */
final class BatchSizer {
    /** So many always go together. That is enough for any path, and a smaller batch says little about the time for each key. */
    static final int LEAST = 32;

    private static final int GROWTH = 4;

    /** How long a batch may take beyond a round trip. It is under half the time between two renewals of a provisional lease. */
    private static final long BUDGET = 400 * Nanos.MILLISECOND;

    private final EngineContext context;

    /** The time of the quickest batch, which distance takes however few the keys are. */
    @GuardedBy("this")
    private long roundTrip = Long.MAX_VALUE;

    @GuardedBy("this")
    private int largest;

    @GuardedBy("this")
    private long batches;

    @GuardedBy("this")
    private long keys;

    @GuardedBy("this")
    private long nanos;

    BatchSizer(EngineContext context) {
        this.context = context;
    }

    /** How many requests are answered within the budget. It has no bound until a batch has shown one. */
    synchronized int capacity() {
        double budget = Math.min(BUDGET, context.commandTimeoutNanos() / 4);
        long queued = nanos - batches * roundTrip;
        return queued <= 0 ? Integer.MAX_VALUE : Math.max(LEAST, (int) (keys * budget / queued));
    }

    synchronized int nextSize() {
        return Math.min(capacity(), Math.max(LEAST, GROWTH * largest));
    }

    /** Notes a batch that is over. One with a failure counts as timed out, since it may have failed at once. */
    synchronized void record(int size, long sentAt, boolean failed) {
        long took = failed ? context.commandTimeoutNanos() : context.now() - sentAt;
        roundTrip = Math.min(roundTrip, took);
        if (size >= LEAST) {
            largest = Math.max(largest, size);
            batches++;
            keys += size;
            nanos += took;
        }
    }

    /** Makes the requests, one batch after another, and stops after a batch with a failure. */
    CompletableFuture<Void> inBatches(List<Supplier<CompletableFuture<Void>>> requests) {
        int size = Math.min(nextSize(), requests.size());
        long sentAt = context.now();
        CompletableFuture<Void> batch = WriteCoalescing.during(() -> CompletableFuture.allOf(
                requests.subList(0, size).stream().map(Supplier::get).toArray(CompletableFuture<?>[]::new)));
        return size == requests.size()
                ? batch
                : batch.thenCompose(answered -> {
                    record(size, sentAt, false);
                    return inBatches(requests.subList(size, requests.size()));
                });
    }
}
