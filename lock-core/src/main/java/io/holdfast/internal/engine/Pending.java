package io.holdfast.internal.engine;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A call that wants a lock. */
interface Pending {

    /** A call that needed no waiting. */
    static Pending granted(Entry entry) {
        return new Granted(CompletableFuture.completedFuture(Optional.of(entry)));
    }

    /** Empty after contention, and cancelled once withdrawn. Completes on an I/O or timer thread. */
    CompletableFuture<? extends Optional<? extends Handle>> result();

    /** Takes the request back, unless it has been decided. */
    void withdraw();

    /** See {@link #granted}. */
    record Granted(CompletableFuture<Optional<Entry>> result) implements Pending {
        @Override
        public void withdraw() {}
    }
}
