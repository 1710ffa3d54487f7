package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockHandle;
import io.holdfast.LossCause;
import io.holdfast.internal.engine.Hold.Exit;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Text;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One entry into a hold, as its caller sees it. */
final class Handle implements LockHandle {
    private final Hold hold;
    private final Line line;
    private volatile boolean closed;

    Handle(Hold hold) {
        this.hold = hold;
        this.line = hold.line();
    }

    @Override
    public String name() {
        return line.name();
    }

    @Override
    public long token() {
        return hold.token();
    }

    @Override
    public boolean isHeld() {
        // Closed is read last: a hold that has been left is never marked lost, however late it gets.
        return hold.currentLoss() == null && !closed;
    }

    @Override
    public void ensureHeld() {
        LossCause loss = hold.currentLoss();
        if (loss != null) {
            throw hold.lostException(loss);
        }
        if (closed) {
            throw new IllegalStateException("This handle of lock " + Text.quote(name()) + " is closed.");
        }
    }

    @Override
    public Duration remaining() {
        return Duration.ofNanos(
                isHeld() ? Math.max(0, hold.endsAt() - line.context().now()) : 0);
    }

    @Override
    public void extend(Duration lease) {
        Lease checked = Lease.fixed(lease);
        line.context().backend().check(LockRequest.exclusive(line.key(), checked));
        CompletableFuture<Void> answered = line.compute(CallMode.NON_BLOCKING, () -> {
            Tenure tenure = hold.tenure();
            tenure.expireIfDue();
            return closed || tenure.hold() == null
                    ? CompletableFuture.completedFuture(null)
                    : tenure.extendByHand(checked.duration(), token());
        });
        // A loss matters more than the failure that came with it.
        answered.exceptionally(failure -> null).join();
        ensureHeld();
        Blocking.join(name(), answered);
    }

    @Override
    public void onLost(Consumer<LossCause> callback) {
        Objects.requireNonNull(callback, "callback");
        line.update(() -> {
            if (!closed) {
                hold.watch(this, callback);
            }
        });
    }

    @Override
    public void close() {
        LossCause loss = leave(Blocking.mode()).join().loss();
        if (loss != null) {
            throw hold.lostException(loss);
        }
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompletableFuture<Exit> exit = Futures.calling(() -> leave(CallMode.NON_BLOCKING));
        Runnable report = () -> Futures.then(exit, left -> complete(done, left), done::completeExceptionally);
        if (exit.isDone()) {
            report.run();
        } else {
            Futures.always(exit, () -> line.context().executors().completions().execute(report));
        }
        return done;
    }

    @Override
    public String toString() {
        return "LockHandle[" + Text.quote(name()) + ", token " + token() + "]";
    }

    private void complete(CompletableFuture<Void> done, Exit exit) {
        if (exit.loss() == null) {
            done.complete(null);
        } else {
            done.completeExceptionally(hold.lostException(exit.loss()));
        }
    }

    private CompletableFuture<Exit> leave(CallMode mode) {
        Thread owner = hold.owner();
        if (!closed && owner != null && !owner.equals(Thread.currentThread())) {
            throw new IllegalMonitorStateException("Lock " + Text.quote(name()) + " belongs to thread "
                    + Text.quote(owner.getName()) + ", which must close it. To close it on any thread, "
                    + "use acquireAsync or withReentrant(false).");
        }
        return line.compute(mode, () -> {
            if (closed) {
                return CompletableFuture.completedFuture(Exit.CLEAN);
            }
            closed = true;
            return hold.leave(this);
        });
    }
}
