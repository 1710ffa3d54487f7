package io.holdfast.internal.engine;

import io.holdfast.LockUnavailableException;
import io.holdfast.internal.engine.WaitQueue.Waiter;
import io.holdfast.spi.CallMode;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A call for one key that has joined the key's queue, for use on any thread. */
final class KeyAcquire implements PendingAcquire {
    private final KeyMonitor monitor;
    private final Waiter waiter;
    private final CompletableFuture<Optional<KeyGrant>> result;

    KeyAcquire(EngineContext context, KeyMonitor monitor, Waiter waiter) {
        this.monitor = monitor;
        this.waiter = waiter;
        this.result = waiter.result.thenApply(granted -> granted.map(entry -> new KeyGrant(context, monitor, entry)));
    }

    @Override
    public CompletableFuture<Optional<KeyGrant>> result() {
        return result;
    }

    @Override
    public Busy busy() {
        return Objects.requireNonNull(waiter.busy);
    }

    @Override
    public void withdraw() {
        monitor.update(state -> state.withdraw(waiter));
    }

    /** Why this call has no answer yet. */
    LockUnavailableException outage() {
        return monitor.compute(CallMode.NON_BLOCKING, KeyState::outage);
    }
}
