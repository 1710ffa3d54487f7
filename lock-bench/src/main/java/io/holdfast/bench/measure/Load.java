package io.holdfast.bench.measure;

import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** The clients of one workload, and the operation that its threads repeat. */
final class Load implements AutoCloseable {
    private static final long POLL_MILLIS = 100;

    /** Decides when an untimed phase has run for long enough. */
    interface Enough {
        boolean after(long operations, Duration elapsed);
    }

    private final Workload workload;
    private final int threads;
    private final List<CandidateClient> clients = new ArrayList<>();
    private final CriticalSection section = new CriticalSection();

    Load(Workload workload, int threads, Supplier<CandidateClient> connect) {
        this.workload = workload;
        this.threads = threads;
        for (int i = 0; i < workload.clients(); i++) {
            clients.add(connect.get());
        }
    }

    int threads() {
        return threads;
    }

    CandidateLock lockOf(int thread) {
        return clients.get(thread % clients.size()).lock(workload.contended() ? "bench:hot" : "bench:" + thread);
    }

    /** Acquires and releases once. Returns the nanoseconds that acquiring took. */
    long operate(CandidateLock lock) throws InterruptedException {
        long asked = System.nanoTime();
        Hold hold = lock.acquire();
        long waited = System.nanoTime() - asked;
        Hold.Release release;
        try {
            if (workload.contended()) {
                section.run();
            }
        } finally {
            release = hold.release();
        }
        if (release == Hold.Release.LOSS_REPORTED) {
            throw new IllegalStateException("The lock was lost while it was held, though no fault was injected.");
        }
        return waited;
    }

    /**
     * Runs the workload outside JMH's timed part, and returns how many operations it made.
     *
     * @throws ExecutionException as soon as any operation fails
     */
    long runUntil(Enough enough) throws InterruptedException, ExecutionException {
        LongAdder operations = new LongAdder();
        CompletableFuture<Void> stop = new CompletableFuture<>();
        CompletableFuture<?>[] workers = new CompletableFuture<?>[threads];
        for (int i = 0; i < threads; i++) {
            workers[i] = startWorker(lockOf(i), operations, stop);
        }
        long start = System.nanoTime();
        try {
            while (stillRunning(stop)) {
                if (enough.after(operations.sum(), Duration.ofNanos(System.nanoTime() - start))) {
                    break;
                }
            }
        } finally {
            stop.complete(null);
        }
        CompletableFuture.allOf(workers).get();
        return operations.sum();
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
            CandidateLock lock, LongAdder operations, CompletableFuture<Void> stop) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        Thread thread = new Thread(
                () -> {
                    try {
                        while (!stop.isDone()) {
                            operate(lock);
                            operations.increment();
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
        clients.forEach(CandidateClient::close);
    }
}
