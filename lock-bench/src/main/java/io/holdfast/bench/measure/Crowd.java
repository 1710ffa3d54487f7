package io.holdfast.bench.measure;

import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The names that are held or awaited beside a workload. They are given up when their clients are closed. */
final class Crowd implements AutoCloseable {
    private static final String AWAITED = "bench:awaited:";
    private static final int KEEPERS = 32;
    private static final int WAITERS_AT_ONCE = 250;
    private static final Duration GATHERING_LIMIT = Duration.ofSeconds(20);

    /** Own the holds, which a lock may give up when their thread ends. */
    private final ExecutorService keepers =
            Executors.newFixedThreadPool(KEEPERS, task -> Load.daemon(task, "bench-keeper"));

    private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();
    private final AtomicInteger waiters = new AtomicInteger();
    private final CompletableFuture<String> firstToLeave = new CompletableFuture<>();

    void hold(CandidateClient client, String prefix, int names) throws InterruptedException, ExecutionException {
        AtomicInteger next = new AtomicInteger();
        Callable<Integer> taking = () -> {
            int name;
            while ((name = next.getAndIncrement()) < names) {
                holds.add(client.lock(prefix + name).acquire());
            }
            return name;
        };
        for (Future<Integer> keeper : keepers.invokeAll(Collections.nCopies(Math.min(names, KEEPERS), taking))) {
            keeper.get();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to firstToLeave.
    void await(CandidateClient waiting, CandidateClient holding, int names)
            throws InterruptedException, ExecutionException {
        hold(holding, AWAITED, names);
        long deadline = System.nanoTime() + GATHERING_LIMIT.toNanos();
        for (int name = 0; name < names; name++) {
            waiting.lock(AWAITED + name).acquireAsync().whenComplete((hold, failure) -> left(failure));
            if (waiters.incrementAndGet() % WAITERS_AT_ONCE == 0) {
                // Queues behind their first requests, so that waiters come no faster than they are taken in.
                waiting.lock("bench:pace").acquire().release();
                checkWaiters();
                if (System.nanoTime() - deadline > 0) {
                    throw new IllegalStateException("Only " + waiters + " waiters had been taken in after "
                            + GATHERING_LIMIT.toSeconds() + " s.");
                }
            }
        }
    }

    private void left(@Nullable Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        firstToLeave.complete("With " + waiters + " waiting, one "
                + (cause == null ? "was granted a name that its holder had not released." : "failed: " + cause));
    }

    /** Throws if any wait has ended. */
    void checkWaiters() {
        if (firstToLeave.isDone()) {
            throw new IllegalStateException(firstToLeave.join());
        }
    }

    /** Throws if the candidate knows that it has lost a name. */
    void checkHolds() {
        long lost = holds.stream().filter(hold -> !hold.believesHeld()).count();
        if (lost > 0) {
            throw new IllegalStateException(lost + " of " + holds.size() + " held names were lost.");
        }
    }

    @Override
    public void close() {
        keepers.shutdownNow();
    }
}
