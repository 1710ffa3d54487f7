package io.holdfast.internal.engine;

import io.holdfast.internal.util.Scheduler;
import io.holdfast.spi.LockBackend;

/** What all the lines of one client share. */
record Context(
        LockBackend backend,
        Scheduler scheduler,
        Executors executors,
        Events events,
        LostHolds lostHolds,
        boolean besideRedisson) {

    long now() {
        return scheduler.nanoTime();
    }

    long commandTimeoutNanos() {
        return backend.commandTimeout().toNanos();
    }
}
