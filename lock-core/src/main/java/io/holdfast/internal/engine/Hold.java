package io.holdfast.internal.engine;

import io.holdfast.LockLostException;
import io.holdfast.LossCause;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Text;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One acquisition: its token, its owner, how often that has entered, and whom to tell of a loss. Guarded by its line. */
final class Hold {
    private static final Logger LOG = LoggerFactory.getLogger(Hold.class);

    private final Line line;
    private final Tenure tenure;
    private final @Nullable Thread owner;
    private final long token;
    private final long since;
    private final long capAt;
    private final List<Watcher> watchers = new ArrayList<>(0);
    private int entries;
    private volatile @Nullable LossCause loss;

    Hold(Line line, Tenure tenure, Waiter waiter, long token, long now) {
        this.line = line;
        this.tenure = tenure;
        this.owner = waiter.owner();
        this.token = token;
        this.since = now;
        this.capAt = now + Nanos.of(waiter.options().maxHold().orElse(Nanos.FOREVER));
    }

    Line line() {
        return line;
    }

    Tenure tenure() {
        return tenure;
    }

    long token() {
        return token;
    }

    /** Null if the hold belongs to its handle. */
    @Nullable
    Thread owner() {
        return owner;
    }

    long capAt() {
        return capAt;
    }

    long endsAt() {
        return Nanos.earlier(capAt, tenure.validUntil());
    }

    boolean isAbandoned() {
        return owner != null && !owner.isAlive();
    }

    /** Why the hold is lost by now, or null. Call it without the monitor. */
    @Nullable
    LossCause currentLoss() {
        if (loss == null && Nanos.reached(line.context().now(), endsAt())) {
            // A renewal may be landing this instant. The monitor decides which came first, for good.
            line.update(tenure::expireIfDue);
        }
        return loss;
    }

    LockLostException lostException(LossCause cause) {
        return new LockLostException(line.name(), token, cause);
    }

    Handle enter() {
        entries++;
        return new Handle(this);
    }

    /** Closes one entry. The future has the loss to report, if any, and fails in no other way. */
    CompletableFuture<Exit> leave(Handle handle) {
        tenure.expireIfDue();
        entries--;
        LossCause known = loss;
        if (known != null) {
            if (entries == 0 && owner != null) {
                line.context().lostHolds().forget(owner, line.name());
            }
            return CompletableFuture.completedFuture(new Exit(known));
        }
        if (entries > 0) {
            watchers.removeIf(watcher -> watcher.handle == handle);
            return CompletableFuture.completedFuture(Exit.CLEAN);
        }
        Duration held = Duration.ofNanos(line.context().now() - since);
        if (line.canPass(tenure)) {
            line.afterwards(() -> released(held));
            line.pass(tenure);
            return CompletableFuture.completedFuture(Exit.CLEAN);
        }
        CompletableFuture<Exit> exit = new CompletableFuture<>();
        Futures.then(
                line.release(tenure),
                possession -> exit.complete(wasRemoved(possession) ? removedUnnoticed() : released(held)),
                unknownOutcome -> exit.complete(released(held)));
        return exit;
    }

    void watch(Handle handle, Consumer<LossCause> callback) {
        tenure.expireIfDue();
        LossCause known = loss;
        if (known == null) {
            watchers.add(new Watcher(handle, callback));
        } else {
            tell(callback, known, () -> {});
        }
    }

    /** Marks the hold lost and tells of it. The future completes when the callbacks have returned. */
    CompletableFuture<?> lose(LossCause cause) {
        loss = cause;
        if (owner != null && entries > 0 && cause != LossCause.OWNER_DIED) {
            line.context().lostHolds().remember(owner, line.name(), this);
        }
        CompletableFuture<?>[] told = new CompletableFuture<?>[watchers.size()];
        for (int index = 0; index < told.length; index++) {
            CompletableFuture<Void> returned = new CompletableFuture<>();
            told[index] = returned;
            tell(watchers.get(index).callback, cause, () -> returned.complete(null));
        }
        watchers.clear();
        line.publish(listener -> listener.onLost(line.name(), token, cause));
        // Letting a fixed lease run out is a common way to use one.
        if (tenure.lease().isRenewing() || cause != LossCause.LEASE_EXPIRED) {
            line.afterwards(() -> LOG.warn("{}", lostException(cause).getMessage()));
        }
        return CompletableFuture.allOf(told);
    }

    /** A release that is slow enough finds the lease over, although the work ended in time. */
    private boolean wasRemoved(Possession possession) {
        return possession == Possession.NOT_HELD
                && !Nanos.reached(line.context().now(), tenure.validUntil());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The lock is gone, so nothing waits for the callbacks.
    private Exit removedUnnoticed() {
        line.update(() -> lose(LossCause.REMOVED));
        return new Exit(LossCause.REMOVED);
    }

    private Exit released(Duration held) {
        line.context().events().publish(listener -> listener.onReleased(line.name(), token, held));
        return Exit.CLEAN;
    }

    private void tell(Consumer<LossCause> callback, LossCause cause, Runnable returned) {
        line.afterwards(() -> line.context().executors().losses().execute(() -> {
            try {
                callback.accept(cause);
            } catch (RuntimeException | Error failure) {
                LOG.warn("An onLost callback of lock {} failed.", Text.quote(line.name()), failure);
            }
            returned.run();
        }));
    }

    /** How an entry ended. */
    record Exit(@Nullable LossCause loss) {
        static final Exit CLEAN = new Exit(null);
    }

    private record Watcher(Handle handle, Consumer<LossCause> callback) {}
}
