package io.holdfast.internal.engine;

import io.holdfast.internal.util.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Threads for users' code. It starts one only if none is idle, and queues only if no more may start. */
final class Pool extends ThreadPoolExecutor {
    private static final int MAX_THREADS = 64;
    private static final long STALL_MILLIS = 50;

    private final @Nullable Executor later;
    private final AtomicBoolean watching = new AtomicBoolean();

    private Pool(String role, int maxThreads, @Nullable Executor later) {
        super(1, maxThreads, 5, TimeUnit.SECONDS, new HandOff(), Threads.named(role), Pool::overflow);
        this.later = later;
    }

    /** Runs tasks one at a time, in order. */
    static Pool ordered(String role) {
        return new Pool(role, 1, null);
    }

    /** Goes past its limit when its queue stands still: the running tasks may be waiting for the queued ones. */
    static Pool elastic(String role) {
        // The JDK's timer, unlike the client's, is still there for the callbacks that closing the client has queued.
        return new Pool(
                role,
                MAX_THREADS,
                CompletableFuture.delayedExecutor(STALL_MILLIS, TimeUnit.MILLISECONDS, Runnable::run));
    }

    private static void overflow(Runnable task, ThreadPoolExecutor executor) {
        Pool pool = (Pool) executor;
        pool.getQueue().add(task);
        // A handle can outlive its client, and still owes its callbacks.
        if (pool.isShutdown() && pool.getQueue().remove(task)) {
            pool.runAlone(task);
        }
        pool.watchQueue();
    }

    private void watchQueue() {
        Runnable first = getQueue().peek();
        if (later != null && first != null && watching.compareAndSet(false, true)) {
            later.execute(() -> relieveIfStillFirst(first));
        }
    }

    private void relieveIfStillFirst(Runnable first) {
        watching.set(false);
        if (first.equals(getQueue().peek())) {
            relieve();
        }
        watchQueue();
    }

    private void relieve() {
        for (int started = 0; started < MAX_THREADS; started++) {
            Runnable task = getQueue().poll();
            if (task == null) {
                return;
            }
            runAlone(task);
        }
    }

    private void runAlone(Runnable task) {
        getThreadFactory().newThread(task).start();
    }

    private static final class HandOff extends LinkedTransferQueue<Runnable> {
        private static final long serialVersionUID = 1L;

        @Override
        public boolean offer(Runnable task) {
            return tryTransfer(task);
        }
    }
}
