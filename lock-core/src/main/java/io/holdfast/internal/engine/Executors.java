package io.holdfast.internal.engine;

import io.holdfast.internal.util.Threads;
import java.util.concurrent.Executor;

/**
 * Where users' code runs. The three are separate so that, however long that code blocks in one, it holds up neither
 * the others nor the I/O and timer threads.
 *
 * @param losses runs {@code onLost} callbacks
 * @param completions completes the futures of asynchronous calls
 * @param events runs listeners, one at a time and in order
 */
record Executors(Executor losses, Executor completions, Executor events) {

    static Executors pooled() {
        return new Executors(
                Pool.elastic(Threads.named("lost")),
                Pool.elastic(Threads.named("async")),
                Pool.ordered(Threads.named("listener")));
    }

    /** Lets the threads end once they have run what is queued. */
    void shutDown() {
        for (Executor executor : new Executor[] {losses, completions, events}) {
            if (executor instanceof Pool pool) {
                pool.shutDown();
            }
        }
    }
}
