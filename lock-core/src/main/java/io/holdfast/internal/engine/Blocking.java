package io.holdfast.internal.engine;

import io.holdfast.internal.util.Threads;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.CallMode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** How a caller's own thread waits for the backend. */
final class Blocking {
    private Blocking() {}

    /** An interrupt closes the socket that a virtual thread is using, so those do no I/O of their own. */
    static CallMode mode() {
        return Threads.isVirtual(Thread.currentThread()) ? CallMode.NON_BLOCKING : CallMode.MAY_BLOCK;
    }

    /** Waits through interrupts, which the command timeout makes brief. */
    static <T> T join(String name, CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException failure) {
            throw Unavailable.forCaller(Unavailable.from(name, failure));
        }
    }
}
