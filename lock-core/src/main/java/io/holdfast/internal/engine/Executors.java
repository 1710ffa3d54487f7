package io.holdfast.internal.engine;

import io.holdfast.internal.util.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Where users' code runs. The three are separate so that, however long that code blocks in one, it holds up neither
 * the others nor the I/O and timer threads.
 *
 * @param losses runs {@code onLost} callbacks
 * @param completions completes the futures of asynchronous calls
 * @param events runs listeners, one at a time and in order
 */
record Executors(Executor losses, Executor completions, Executor events) {
    private static final int MAX_THREADS = 64;

    static Executors pooled() {
        return new Executors(new Pool("lost", MAX_THREADS), new Pool("async", MAX_THREADS), new Pool("listener", 1));
    }

    /** Lets the threads end once they have run what is queued. */
    void shutDown() {
        for (Executor executor : new Executor[] {losses, completions, events}) {
            if (executor instanceof Pool pool) {
                pool.shutdown();
            }
        }
    }

    /** Starts a thread only if none is idle, and queues only if no more may start. */
    private static final class Pool extends ThreadPoolExecutor {
        Pool(String role, int maxThreads) {
            super(1, maxThreads, 5, TimeUnit.SECONDS, new HandOff(), Threads.named(role), Pool::overflow);
        }

        private static void overflow(Runnable task, ThreadPoolExecutor pool) {
            pool.getQueue().add(task);
            // A handle can outlive its client, and still owes its callbacks.
            if (pool.isShutdown() && pool.getQueue().remove(task)) {
                pool.getThreadFactory().newThread(task).start();
            }
        }
    }

    private static final class HandOff extends LinkedTransferQueue<Runnable> {
        private static final long serialVersionUID = 1L;

        @Override
        public boolean offer(Runnable task) {
            return tryTransfer(task);
        }
    }
}
