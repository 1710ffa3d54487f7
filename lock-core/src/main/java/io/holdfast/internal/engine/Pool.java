package io.holdfast.internal.engine;

import io.holdfast.internal.util.Scheduler;
import io.holdfast.internal.util.Threads;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Threads for users' code. It starts one only if none is idle, and queues only if no more may start. */
final class Pool extends ThreadPoolExecutor {
    private static final int MAX_THREADS = 64;
    private static final long STALL = 50 * Nanos.MILLISECOND;

    private final @Nullable Scheduler watcher;
    private final AtomicBoolean watching = new AtomicBoolean();

    private Pool(String role, int maxThreads, @Nullable Scheduler watcher) {
        super(1, maxThreads, 5, TimeUnit.SECONDS, new HandOff(), Threads.named(role), Pool::overflow);
        this.watcher = watcher;
    }

    /** Runs tasks one at a time, in order. */
    static Pool ordered(String role) {
        return new Pool(role, 1, null);
    }

    /** Goes past its limit when its queue stands still: the running tasks may be waiting for the queued ones. */
    static Pool elastic(String role, Scheduler scheduler) {
        return new Pool(role, MAX_THREADS, scheduler);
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
        if (watcher != null && first != null && watching.compareAndSet(false, true)) {
            watcher.at(watcher.nanoTime() + STALL, () -> relieveIfStillFirst(first));
        }
    }

    private void relieveIfStillFirst(Runnable first) {
        watching.set(false);
        int relief = first.equals(getQueue().peek()) ? MAX_THREADS : 0;
        for (Runnable task; relief > 0 && (task = getQueue().poll()) != null; relief--) {
            runAlone(task);
        }
        watchQueue();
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
