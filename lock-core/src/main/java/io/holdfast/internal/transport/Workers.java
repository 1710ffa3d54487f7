package io.holdfast.internal.transport;

import io.holdfast.internal.util.Threads;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Makes the threads that may block. */
final class Workers {
    private static final long IDLE_SECONDS = 5;

    private Workers() {}

    /** One thread, there only while it has had work lately. Tasks that come after a shutdown are dropped. */
    static ThreadPoolExecutor single(String role) {
        ThreadPoolExecutor worker = new ThreadPoolExecutor(
                1,
                1,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Threads.named(role),
                new ThreadPoolExecutor.DiscardPolicy());
        worker.allowCoreThreadTimeOut(true);
        return worker;
    }
}
