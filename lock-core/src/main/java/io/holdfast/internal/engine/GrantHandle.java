package io.holdfast.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.Lease;
import io.holdfast.LockHandle;
import io.holdfast.LockObserver;
import io.holdfast.LockUnavailableException;
import io.holdfast.LossCause;
import io.holdfast.internal.engine.Grant.Exit;
import io.holdfast.internal.util.Errors;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.HeldKey;
import io.holdfast.internal.util.Text;
import io.holdfast.spi.CallMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A grant as its caller sees it. Nothing in the client refers to it, so the client can tell when the caller has dropped it. */
@SuppressWarnings("ReferenceEquality") // Threads are compared without a call.
final class GrantHandle implements LockHandle, HeldKey.Handle {
    final Requester requester;
    volatile LockObserver.@Nullable Hold observed;
    private final EngineContext context;
    private final Grant grant;

    @GuardedBy("requester")
    private final List<LossCallback> callbacks = new ArrayList<>(0);

    GrantHandle(EngineContext context, Grant grant, Requester requester) {
        this.context = context;
        this.grant = grant;
        this.requester = requester;
        requester.received(this);
        requester.options.minHold().ifPresent(least -> requester.holdUntil(context.now() + least.toNanos()));
    }

    @Override
    public String name() {
        return grant.name();
    }

    @Override
    public long token() {
        return grant.token();
    }

    @Override
    public List<HeldKey> keys() {
        return grant.keys();
    }

    @Override
    public boolean isHeld() {
        // Closed is read last: a hold that has been left is never marked lost, however late it gets.
        return grant.currentLoss() == null && !requester.ended;
    }

    @Override
    public void ensureHeld() {
        LossCause loss = grant.currentLoss();
        if (loss != null) {
            throw grant.lostException(loss);
        }
        if (requester.ended) {
            throw new IllegalStateException("This handle of lock " + Text.quote(name()) + " is closed.");
        }
    }

    @Override
    public Duration remaining() {
        return Duration.ofNanos(isHeld() ? Math.max(0, grant.endsAt() - context.now()) : 0);
    }

    @Override
    public void extend(Duration lease) {
        try {
            Blocking.ask(context, name(), () -> grant.lengthen(Lease.fixed(lease)));
        } catch (LockUnavailableException unconfirmed) {
            // A loss matters more than the failure that came with it.
            ensureHeld();
            throw unconfirmed;
        }
        ensureHeld();
    }

    @Override
    public void extendMinHold(Duration minHold) {
        extend(minHold);
        requester.holdUntil(context.now() + minHold.toNanos());
    }

    @Override
    public void onLost(Consumer<LossCause> action) {
        LossCallback callback = new LossCallback(context, grant, Objects.requireNonNull(action, "callback"));
        synchronized (requester) {
            if (requester.ended) {
                return;
            }
            callbacks.add(callback);
            context.calls().add(callback);
        }
        grant.watch(callback);
    }

    @Override
    public LockObserver.Scope openScope() {
        LockObserver.Hold hold = observed;
        LockObserver.Scope scope = hold == null ? null : Tracing.get(hold::openScope);
        return scope == null ? LockHandle.super.openScope() : () -> Tracing.run(scope::close);
    }

    @Override
    public void close() {
        // Nothing is called before the caller has ended, since the stack may have no room for it.
        if (requester.owner != null && requester.owner != Thread.currentThread() && !requester.ended) {
            throw notOwner(requester.owner);
        }
        synchronized (requester) {
            if (requester.ended) {
                return;
            }
            requester.ended = true;
        }
        LossCause loss;
        try {
            CompletableFuture<Exit> exit = grant.leave(Blocking.mode());
            Blocking.await(exit, Blocking.backstop(context));
            loss = ended(exit);
        } catch (Error interrupted) {
            Errors.occurred = true;
            throw interrupted;
        }
        if (loss != null) {
            throw grant.lostException(loss);
        }
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        if (requester.owner != null && requester.owner != Thread.currentThread() && !requester.ended) {
            return CompletableFuture.failedFuture(notOwner(requester.owner));
        }
        synchronized (requester) {
            if (requester.ended) {
                return CompletableFuture.completedFuture(null);
            }
            requester.ended = true;
        }
        try {
            return new Closing(grant.leave(CallMode.NON_BLOCKING)).start();
        } catch (Error interrupted) {
            Errors.occurred = true;
            throw interrupted;
        }
    }

    @Override
    public String toString() {
        return "LockHandle[" + Text.quote(name()) + ", token " + token() + "]";
    }

    /** The loss to report. A release whose answer was itself lost counts as one that Redis did not answer. */
    private @Nullable LossCause ended(CompletableFuture<Exit> exit) {
        LossCause loss =
                exit.isDone() && !exit.isCompletedExceptionally() ? exit.join().loss() : grant.currentLoss();
        if (loss == null) {
            synchronized (requester) {
                for (int index = 0; index < callbacks.size(); index++) {
                    context.calls().remove(callbacks.get(index));
                }
            }
        }
        LockObserver.Hold hold = observed;
        if (hold != null) {
            observed = null;
            Tracing.run(() -> hold.closed(loss));
        }
        return loss;
    }

    private IllegalMonitorStateException notOwner(Thread owner) {
        return new IllegalMonitorStateException("Lock " + Text.quote(name()) + " belongs to thread "
                + Text.quote(owner.getName()) + ", which must close it. To close it on any thread, "
                + "use acquireAsync or withReentrant(false).");
    }

    /** A call of {@link #closeAsync}. */
    private final class Closing implements OpenCalls.Call {
        private final CompletableFuture<Exit> exit;
        private final CompletableFuture<Void> done = new CompletableFuture<>();

        Closing(CompletableFuture<Exit> exit) {
            this.exit = exit;
        }

        CompletableFuture<Void> start() {
            if (exit.isDone()) {
                report();
            } else {
                context.calls().add(this);
                Futures.always(exit, this::reportOnPool);
            }
            return done;
        }

        @Override
        public void resume() {
            context.scheduler().after(context.commandTimeoutNanos(), this::reportOnPool);
        }

        private void reportOnPool() {
            context.executors().completions().execute(() -> {
                report();
                context.calls().remove(this);
            });
        }

        private void report() {
            LossCause loss = ended(exit);
            if (loss == null) {
                done.complete(null);
            } else {
                done.completeExceptionally(grant.lostException(loss));
            }
        }
    }
}
