package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockMode;
import io.holdfast.LockOptions;
import io.holdfast.LossCause;
import io.holdfast.internal.util.HeldKey;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The grant of one key, for use on any thread. It turns each call into an event on one entry of a {@link LocalHold}. */
final class KeyGrant implements Grant, HeldKey {
    private final EngineContext context;
    private final KeyMonitor monitor;
    private final LocalHold.Entry entry;

    KeyGrant(EngineContext context, KeyMonitor monitor, LocalHold.Entry entry) {
        this.context = context;
        this.monitor = monitor;
        this.entry = entry;
    }

    /** Closes them, the last first, so that a path's ancestors outlast it. The future has the first loss. */
    static CompletableFuture<Exit> leaveAll(List<KeyGrant> grants) {
        CompletableFuture<Exit> all = CompletableFuture.completedFuture(Exit.CLEAN);
        for (int index = grants.size() - 1; index >= 0; index--) {
            all = all.thenCombine(
                    grants.get(index).leave(CallMode.NON_BLOCKING),
                    (later, earlier) -> earlier.loss() == null ? later : earlier);
        }
        return all;
    }

    @Override
    public String name() {
        return entry.name();
    }

    @Override
    public long token() {
        return entry.token();
    }

    @Override
    public List<HeldKey> keys() {
        return List.of(this);
    }

    @Override
    public LockKey key() {
        return entry.lease().key();
    }

    @Override
    public void lose(LossCause cause) {
        monitor.update(state -> {
            LocalHold hold = state.currentHold();
            // The key may have passed to another holder of this client.
            if (hold != null && !entry.isClosed() && hold.lease().equals(entry.lease())) {
                hold.lose(cause);
            }
        });
    }

    @Override
    public LockMode mode() {
        return entry.mode;
    }

    /** The mode of the whole hold, which may be stronger than this grant's. */
    LockMode heldMode() {
        return entry.lease().mode();
    }

    /** See {@link io.holdfast.spi.Ticket#hasPassedTokenOf}. */
    boolean hasPassedTokenOf(KeyGrant other) {
        return entry.lease().ticket().hasPassedTokenOf(other.entry.lease().ticket());
    }

    boolean isHeld() {
        return currentLoss() == null && !entry.isClosed();
    }

    @Override
    public @Nullable LossCause currentLoss() {
        if (entry.knownLoss() == null && (entry.lease().isRemoved() || Nanos.reached(context.now(), entry.endsAt()))) {
            // A renewal may be landing this instant. The monitor decides which came first, for good.
            monitor.tick();
        }
        return entry.knownLoss();
    }

    @Override
    public long endsAt() {
        return entry.endsAt();
    }

    @Override
    public CompletableFuture<Void> lengthen(Lease lease) {
        context.backend().check(LockRequest.exclusive(entry.lease().key(), lease));
        return whileHeld(held -> held.extend(lease.duration()));
    }

    /** See {@link HeldLease#raiseTo}. */
    CompletableFuture<Void> raiseTo(long token) {
        return whileHeld(held -> held.raiseTo(token));
    }

    /** See {@link HeldLease#growTo}. */
    CompletableFuture<Void> growTo(Lease full, long token) {
        return whileHeld(held -> held.growTo(full, token));
    }

    /** See {@link LocalHold.Entry#seal}. */
    void seal(LockOptions options, Acquisition whole) {
        monitor.update(state -> entry.seal(options, whole));
    }

    /** See {@link LocalHold.Entry#keepFor}. */
    void keepFor(Lease asked) {
        monitor.update(state -> entry.keepFor(asked));
    }

    /** See {@link LocalHold.Entry#forfeit}. */
    void forfeit(LossCause cause) {
        monitor.update(state -> entry.forfeit(cause));
    }

    @Override
    public void watch(Watcher watcher) {
        monitor.update(state -> entry.watch(watcher));
    }

    @Override
    public CompletableFuture<Exit> leave(CallMode mode) {
        return monitor.compute(mode, state -> entry.close());
    }

    private CompletableFuture<Void> whileHeld(Function<HeldLease, CompletableFuture<Void>> request) {
        return monitor.compute(CallMode.NON_BLOCKING, state -> entry.whileHeld(request));
    }
}
