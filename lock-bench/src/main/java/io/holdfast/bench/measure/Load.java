package io.holdfast.bench.measure;

import io.holdfast.bench.results.Figures;
import io.holdfast.candidates.CandidateClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The clients of one workload, and the operation that its threads repeat. */
final class Load implements AutoCloseable {
    private static final long POLL_MILLIS = 100;
    private static final Duration COUNT_PERIOD = Duration.ofSeconds(1);

    /** Decides when an untimed phase has run for long enough. */
    interface Enough {
        boolean after(long operations, Duration elapsed);
    }

    private final int threads;
    private final Operations operations;
    private final List<CandidateClient> clients = new ArrayList<>();
    private final @Nullable CandidateClient countingClient;
    private final @Nullable Stocktaker stocktaker;

    Load(Workload workload, int threads, Supplier<CandidateClient> connect) {
        this.threads = threads;
        this.operations = new Operations(workload);
        for (int i = 0; i < workload.clients(); i++) {
            clients.add(connect.get());
        }
        countingClient = workload.hasCounts() ? connect.get() : null;
        stocktaker = countingClient == null ? null : new Stocktaker(operations.count(countingClient), COUNT_PERIOD);
    }

    int threads() {
        return threads;
    }

    Operation operationOf(int thread) {
        return operations.of(clients.get(thread % clients.size()), thread);
    }

    /** Ends the counts of the whole product, and tells how they fared; null if the workload has none. */
    Figures.@Nullable Counts finishCounts() throws InterruptedException, ExecutionException {
        return stocktaker == null ? null : stocktaker.finish();
    }

    /**
     * Runs the workload outside JMH's timed part, and returns how many operations it made.
     *
     * @throws ExecutionException as soon as any operation fails
     */
    long runUntil(Enough enough) throws InterruptedException, ExecutionException {
        LongAdder done = new LongAdder();
        CompletableFuture<Void> stop = new CompletableFuture<>();
        CompletableFuture<?>[] workers = new CompletableFuture<?>[threads];
        for (int i = 0; i < threads; i++) {
            workers[i] = startWorker(operationOf(i), done, stop);
        }
        long start = System.nanoTime();
        try {
            while (stillRunning(stop)) {
                if (stocktaker != null) {
                    stocktaker.check();
                }
                if (enough.after(done.sum(), Duration.ofNanos(System.nanoTime() - start))) {
                    break;
                }
            }
        } finally {
            stop.complete(null);
        }
        CompletableFuture.allOf(workers).get();
        return done.sum();
    }

    private static boolean stillRunning(CompletableFuture<Void> stop) throws InterruptedException, ExecutionException {
        try {
            stop.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            return false;
        } catch (TimeoutException noFailureYet) {
            return true;
        }
    }

    private CompletableFuture<Void> startWorker(Operation operation, LongAdder done, CompletableFuture<Void> stop) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        Thread thread = new Thread(
                () -> {
                    try {
                        while (!stop.isDone()) {
                            operation.run();
                            done.increment();
                        }
                        ended.complete(null);
                    } catch (InterruptedException | RuntimeException | Error e) {
                        stop.completeExceptionally(e);
                        ended.completeExceptionally(e);
                    }
                },
                "bench-load");
        thread.setDaemon(true);
        thread.start();
        return ended;
    }

    @Override
    public void close() {
        if (stocktaker != null) {
            stocktaker.close();
        }
        if (countingClient != null) {
            countingClient.close();
        }
        clients.forEach(CandidateClient::close);
    }
}
