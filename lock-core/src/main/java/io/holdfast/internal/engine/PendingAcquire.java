package io.holdfast.internal.engine;

import io.holdfast.LockHolder;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A call that wants a lock. */
interface PendingAcquire {

    /** Empty after contention, and cancelled once withdrawn. Completes on an I/O or timer thread. */
    CompletableFuture<? extends Optional<? extends Grant>> result();

    /** What kept the call out. Only for one whose result is empty. */
    Busy busy();

    /** The name of a key that was busy, and its holder if that is known. */
    record Busy(String name, @Nullable LockHolder holder) {}

    /** Takes the request back, unless it has been decided. */
    void withdraw();

    /** As {@link #withdraw}, at no cost to a call that has ended. */
    default void withdrawIfOpen() {
        if (!result().isDone()) {
            withdraw();
        }
    }
}
