package io.holdfast.internal.util;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes the library's threads: daemons named {@code holdfast-<role>-<number>}. */
public final class Threads {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private Threads() {}

    public static ThreadFactory named(String role) {
        return task -> {
            Thread thread = new Thread(null, task, "holdfast-" + role + "-" + COUNT.incrementAndGet(), 0, false);
            thread.setDaemon(true);
            return thread;
        };
    }
}
