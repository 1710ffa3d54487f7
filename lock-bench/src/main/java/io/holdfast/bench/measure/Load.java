package io.holdfast.bench.measure;

import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Variation;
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
    private static final long POLL_MILLIS = 20;
    private static final Duration COUNT_PERIOD = Duration.ofSeconds(1);

    /** Decides when an untimed phase has run for long enough. */
    interface Enough {
        boolean after(long operations, Duration elapsed);
    }

    /** Runs an operation once, at a time of its own choosing. */
    interface Turn {
        void take(Operation operation) throws InterruptedException;
    }

    private final int threads;
    private final Duration timeout;
    private final Duration patience;
    private final Operations operations;
    private final List<CandidateClient> clients = new ArrayList<>();
    private final Supplier<CandidateClient> connect;
    private final BackgroundLocks background = new BackgroundLocks();
    private final @Nullable CandidateClient countingClient;
    private final @Nullable PeriodicCounter counter;
    private @Nullable CandidateClient holdingClient;

    Load(Workload workload, int threads, Variation variation, Supplier<CandidateClient> connect) {
        this.threads = threads;
        this.timeout = variation.timeoutOrUsual();
        this.patience = workload == Workload.ORDERS ? timeout : Duration.ZERO;
        this.connect = connect;
        this.operations = new Operations(workload, variation);
        for (int i = 0; i < workload.clients(threads, variation); i++) {
            clients.add(connect.get());
        }
        countingClient = workload.hasCounts() ? connect.get() : null;
        counter = countingClient == null ? null : new PeriodicCounter(operations.count(countingClient), COUNT_PERIOD);
    }

    /** Has the first client hold so many other names until it is closed. */
    void holdBeside(int names) throws InterruptedException, ExecutionException {
        background.hold(clients.get(0), "bench:held:", names);
    }

    /** Has the first client wait for so many names, which a further client holds, until it is closed. */
    void awaitBeside(int names) throws InterruptedException, ExecutionException {
        if (names > 0) {
            holdingClient = connect.get();
            background.await(clients.get(0), holdingClient, names);
        }
    }

    /** Throws if something that runs beside the operations has failed. */
    void check() throws InterruptedException, ExecutionException {
        if (counter != null) {
            counter.check();
        }
    }

    /** Throws if a name that is held beside the operations has been lost. */
    void checkHolds() {
        background.checkHolds();
    }

    /** How the awaited names fall short of those that were asked for, if they do. */
    @Nullable
    String shortfall() {
        return background.shortfall();
    }

    int threads() {
        return threads;
    }

    Duration timeout() {
        return timeout;
    }

    /** For how long after the last arrival the callers may still begin. Those who never give up get no such time. */
    Duration patience() {
        return patience;
    }

    Timetable timetable(int perSecond) {
        return operations.timetable(clients, perSecond);
    }

    Operation operationOf(int thread) {
        return operations.of(clients.get(thread % clients.size()), thread);
    }

    /** Ends the counts of the whole product, and tells how they fared; null if the workload has none. */
    Figures.@Nullable Counts finishCounts() throws InterruptedException, ExecutionException {
        return counter == null ? null : counter.finish();
    }

    /**
     * Runs the workload outside JMH's timed part, and returns how many operations it made.
     *
     * @throws ExecutionException as soon as any operation fails
     */
    long runUntil(Enough enough) throws InterruptedException, ExecutionException {
        return runUntil(enough, Operation::run);
    }

    /** As {@link #runUntil(Enough)}, with each operation started by {@code turn}. */
    long runUntil(Enough enough, Turn turn) throws InterruptedException, ExecutionException {
        return runUntil(threads, enough, turn);
    }

    /** As {@link #runUntil(Enough, Turn)}, on only so many of the threads. */
    long runUntil(int threadCount, Enough enough, Turn turn) throws InterruptedException, ExecutionException {
        LongAdder done = new LongAdder();
        CompletableFuture<Void> stop = new CompletableFuture<>();
        CompletableFuture<?>[] workers = new CompletableFuture<?>[threadCount];
        for (int i = 0; i < threadCount; i++) {
            workers[i] = startWorker(operationOf(i), turn, done, stop);
        }
        long start = System.nanoTime();
        try {
            while (stillRunning(stop)) {
                check();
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

    private CompletableFuture<Void> startWorker(
            Operation operation, Turn turn, LongAdder done, CompletableFuture<Void> stop) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        Thread thread = daemon(
                () -> {
                    try {
                        operation.begin();
                        while (!stop.isDone()) {
                            turn.take(operation);
                            done.increment();
                        }
                        operation.end();
                        ended.complete(null);
                    } catch (InterruptedException | RuntimeException | Error e) {
                        stop.completeExceptionally(e);
                        ended.completeExceptionally(e);
                    }
                },
                "bench-load");
        thread.start();
        return ended;
    }

    static Thread daemon(Runnable task, String name) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public void close() {
        if (counter != null) {
            counter.close();
        }
        if (countingClient != null) {
            countingClient.close();
        }
        // The clients are closed in parallel, since some sleep while they close.
        CompletableFuture.allOf(clients.stream()
                        .map(client -> CompletableFuture.runAsync(
                                client::close,
                                task -> daemon(task, "bench-close").start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        if (holdingClient != null) {
            holdingClient.close();
        }
        background.close();
    }
}
