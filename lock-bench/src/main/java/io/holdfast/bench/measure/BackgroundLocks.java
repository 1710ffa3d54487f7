package io.holdfast.bench.measure;

import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.UnavailableException;
import io.holdfast.chaos.rig.CellLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The names that are held or awaited beside a workload. They are given up when their clients are closed. */
final class BackgroundLocks implements AutoCloseable {
    private static final String AWAITED = "bench:awaited:";
    private static final int KEEPERS = 32;
    private static final int WAITERS_AT_ONCE = 250;
    private static final Duration GATHERING_LIMIT = Duration.ofSeconds(30);

    /** The threads that own the held locks. They stay alive, since a lock may be released when its thread ends. */
    private final ExecutorService holderThreads =
            Executors.newFixedThreadPool(KEEPERS, task -> Load.daemon(task, "bench-keeper"));

    private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();
    private final Queue<Throwable> failedWaits = new ConcurrentLinkedQueue<>();
    private final AtomicInteger grantedWaits = new AtomicInteger();
    private int wanted;
    private int begun;

    void hold(CandidateClient client, String prefix, int names) throws InterruptedException, ExecutionException {
        AtomicInteger next = new AtomicInteger();
        Callable<Integer> taking = () -> {
            int name;
            while ((name = next.getAndIncrement()) < names) {
                holds.add(client.lock(prefix + name).acquire());
            }
            return name;
        };
        for (Future<Integer> keeper : holderThreads.invokeAll(Collections.nCopies(Math.min(names, KEEPERS), taking))) {
            keeper.get();
        }
    }

    /**
     * Starts the waiters. If the client does not accept them all in time, it stops early and {@link #shortfall} says
     * so.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome is recorded.
    void await(CandidateClient waiting, CandidateClient holding, int names)
            throws InterruptedException, ExecutionException {
        hold(holding, AWAITED, names);
        wanted = names;
        long deadline = System.nanoTime() + GATHERING_LIMIT.toNanos();
        while (begun < names) {
            waiting.lock(AWAITED + begun).acquireAsync().whenComplete((hold, failure) -> ended(failure));
            begun++;
            if (begun % WAITERS_AT_ONCE == 0 && (!answers(waiting) || System.nanoTime() - deadline > 0)) {
                return;
            }
        }
    }

    /**
     * Makes a call that queues behind the waiters' first requests, so that waiters are added no faster than the client
     * takes them.
     */
    private static boolean answers(CandidateClient waiting) throws InterruptedException {
        try {
            waiting.lock("bench:pace").acquire().release();
            return true;
        } catch (UnavailableException overloaded) {
            return false;
        }
    }

    private void ended(@Nullable Throwable failure) {
        if (failure == null) {
            grantedWaits.incrementAndGet();
        } else {
            if (failedWaits.isEmpty()) {
                CellLog.report("A wait failed", failure);
            }
            failedWaits.add(
                    failure instanceof CompletionException && failure.getCause() != null
                            ? failure.getCause()
                            : failure);
        }
    }

    /** Why there are fewer waiters than were asked for, or null if all of them still wait. */
    @Nullable
    String shortfall() {
        List<String> sentences = new ArrayList<>();
        if (begun < wanted) {
            sentences.add(String.format(
                    Locale.ROOT,
                    "Only %,d of %,d waiters were taken in; they had %d s.",
                    begun,
                    wanted,
                    GATHERING_LIMIT.toSeconds()));
        }
        if (!failedWaits.isEmpty()) {
            sentences.add(String.format(
                    Locale.ROOT,
                    "%,d of %,d waits failed, the first with %s",
                    failedWaits.size(),
                    begun,
                    failedWaits.peek()));
        }
        return sentences.isEmpty() ? null : String.join(" ", sentences);
    }

    /** Throws if the candidate knows that it has lost a name, or has given one to a waiter. */
    void checkHolds() {
        int granted = grantedWaits.get();
        long lost = holds.stream().filter(hold -> !hold.believesHeld()).count();
        if (lost > 0) {
            throw new IllegalStateException(lost + " of " + holds.size() + " held names were lost.");
        }
        if (granted > 0) {
            throw new IllegalStateException(OverlapDetector.OVERLAP + granted + " waiters got a name that was held.");
        }
    }

    @Override
    public void close() {
        holderThreads.shutdownNow();
    }
}
