package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LossCause;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Text;
import io.holdfast.spi.CallMode;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An acquisition as its caller sees it, whether it is one {@link Entry} or a {@link Bundle} of them. */
abstract class Handle implements LockHandle {

    abstract Context context();

    /** Null if the acquisition belongs to its handle. */
    abstract @Nullable Thread owner();

    abstract boolean isClosed();

    /** Why the lock is lost by now, or null. */
    abstract @Nullable LossCause currentLoss();

    abstract long endsAt();

    /** The future says only when Redis's answer has been taken in. */
    abstract CompletableFuture<Void> lengthen(Lease lease);

    /** Tells the watcher once of a loss, unless this handle is closed first. */
    abstract void watch(Losses.Watcher watcher);

    /** Closes the handle, on any thread. The future has the loss to report, if any, and never fails. */
    abstract CompletableFuture<Exit> leave(CallMode mode);

    @Override
    public final boolean isHeld() {
        // Closed is read last: a hold that has been left is never marked lost, however late it gets.
        return currentLoss() == null && !isClosed();
    }

    @Override
    public final void ensureHeld() {
        LossCause loss = currentLoss();
        if (loss != null) {
            throw lostException(loss);
        }
        if (isClosed()) {
            throw new IllegalStateException("This handle of lock " + Text.quote(name()) + " is closed.");
        }
    }

    @Override
    public final Duration remaining() {
        return Duration.ofNanos(isHeld() ? Math.max(0, endsAt() - context().now()) : 0);
    }

    @Override
    public final void extend(Duration lease) {
        CompletableFuture<Void> answered = lengthen(Lease.fixed(lease));
        // A loss matters more than the failure that came with it.
        answered.exceptionally(failure -> null).join();
        ensureHeld();
        Blocking.join(name(), answered);
    }

    @Override
    public final void onLost(Consumer<LossCause> callback) {
        Objects.requireNonNull(callback, "callback");
        watch(cause -> Losses.callBack(context(), name(), callback, cause));
    }

    @Override
    public final void close() {
        LossCause loss = leaveAsCaller(Blocking.mode()).join().loss();
        if (loss != null) {
            throw lostException(loss);
        }
    }

    @Override
    public final CompletableFuture<Void> closeAsync() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompletableFuture<Exit> exit = Futures.calling(() -> leaveAsCaller(CallMode.NON_BLOCKING));
        Runnable report = () -> Futures.then(exit, left -> complete(done, left), done::completeExceptionally);
        if (exit.isDone()) {
            report.run();
        } else {
            Futures.always(exit, () -> context().executors().completions().execute(report));
        }
        return done;
    }

    @Override
    public final String toString() {
        return "LockHandle[" + Text.quote(name()) + ", token " + token() + "]";
    }

    final LockLostException lostException(LossCause cause) {
        return new LockLostException(name(), token(), cause);
    }

    private void complete(CompletableFuture<Void> done, Exit exit) {
        if (exit.loss() == null) {
            done.complete(null);
        } else {
            done.completeExceptionally(lostException(exit.loss()));
        }
    }

    private CompletableFuture<Exit> leaveAsCaller(CallMode mode) {
        Thread owner = owner();
        if (!isClosed() && owner != null && !owner.equals(Thread.currentThread())) {
            throw new IllegalMonitorStateException("Lock " + Text.quote(name()) + " belongs to thread "
                    + Text.quote(owner.getName()) + ", which must close it. To close it on any thread, "
                    + "use acquireAsync or withReentrant(false).");
        }
        return leave(mode);
    }

    /** How a handle ended. */
    record Exit(@Nullable LossCause loss) {
        static final Exit CLEAN = new Exit(null);
    }
}
