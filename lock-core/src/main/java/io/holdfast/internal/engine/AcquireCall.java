package io.holdfast.internal.engine;

import io.holdfast.LockObserver;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.util.Futures;
import io.holdfast.spi.CallMode;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A call for a lock, until its caller has the outcome. The first to decide that wins: the lock's keys, or a restart of the
 * client, after which the caller asks again.
 */
final class AcquireCall implements OpenCalls.Call {
    /** How a call ended. */
    sealed interface Outcome {}

    record Granted(GrantHandle handle) implements Outcome {}

    record Failed(Throwable failure) implements Outcome {}

    record TimedOut(PendingAcquire.Busy busy) implements Outcome {}

    enum Without implements Outcome {
        WITHDRAWN,
        RESTARTED
    }

    private final EngineContext context;
    private final Requester requester;
    private final int keys;
    private final Consumer<AcquireCall> wake;
    private final AtomicReference<@Nullable Outcome> outcome = new AtomicReference<>();
    private volatile @Nullable PendingAcquire pending;

    /** {@code wake} is called once there is an outcome, perhaps more than once, and does not block. */
    AcquireCall(EngineContext context, Requester requester, int keys, Consumer<AcquireCall> wake) {
        this.context = context;
        this.requester = requester;
        this.keys = keys;
        this.wake = wake;
    }

    static AcquireCall blocking(EngineContext context, Requester requester, int keys) {
        return new AcquireCall(context, requester, keys, call -> {
            if (!requester.thread.equals(Thread.currentThread())) {
                LockSupport.unpark(requester.thread);
            }
        });
    }

    /** Tells an observer how a call has ended. */
    static void report(@Nullable Outcome outcome, LockObserver.@Nullable Wait observed) {
        if (observed == null) {
            return;
        }
        Tracing.run(() -> {
            if (outcome instanceof Granted granted) {
                granted.handle().observed = observed.acquired(granted.handle());
            } else if (outcome instanceof TimedOut timedOut) {
                observed.timedOut(timedOut.busy().holder());
            } else if (outcome instanceof Failed failed) {
                observed.failed(failed.failure());
            } else {
                observed.withdrawn();
            }
        });
    }

    /** Takes its outcome from the request that has begun. */
    void follow(PendingAcquire begun) {
        pending = begun;
        if (requester.ended) {
            begun.withdraw();
        }
        Futures.then(begun.result(), this::answered, this::failed);
    }

    /** Takes the request back, unless it has been decided. */
    private void withdraw() {
        PendingAcquire begun = pending;
        if (begun != null) {
            begun.withdrawIfOpen();
        }
    }

    @Nullable
    Outcome outcome() {
        return outcome.get();
    }

    /** An interrupt stays set. If it is heeded it withdraws the call, but a decision that came first stands. */
    Outcome await(boolean heedInterrupt) {
        boolean interrupted = false;
        Outcome decided;
        while ((decided = outcome.get()) == null) {
            LockSupport.park(this);
            if (Thread.interrupted()) {
                interrupted = true;
                if (heedInterrupt) {
                    withdraw();
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return decided;
    }

    @Override
    public int awaitedKeys() {
        return keys;
    }

    @Override
    public void suspend() {
        outcome.compareAndSet(null, requester.ended ? Without.WITHDRAWN : Without.RESTARTED);
        if (!(outcome.get() instanceof Granted)) {
            requester.ended = true;
        }
    }

    @Override
    public void resume() {
        wake.accept(this);
        if (requester.ended) {
            withdraw();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Whoever gave up has no use for the release's outcome.
    private void answered(Optional<? extends Grant> answer) {
        if (answer.isEmpty()) {
            decide(new TimedOut(Objects.requireNonNull(pending).busy()));
        } else if (requester.tooLateAt != null && Nanos.reached(context.now(), requester.tooLateAt)) {
            refuseLate(answer.get());
        } else if (requester.ended || !decide(new Granted(new GrantHandle(context, answer.get(), requester)))) {
            requester.minHoldEnd = null;
            answer.get().leave(CallMode.NON_BLOCKING);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The caller's time is up, so it does not wait for the release.
    private void refuseLate(Grant grant) {
        LockUnavailableException late = MinHold.grantedTooLate(grant.name());
        grant.leave(CallMode.NON_BLOCKING);
        context.events().publish(listener -> listener.onUnavailable(grant.name(), late));
        decide(new Failed(late));
    }

    /** An Error is followed by a restart, which decides the call. */
    private void failed(Throwable failure) {
        if (!(failure instanceof Error)) {
            decide(failure instanceof CancellationException ? Without.WITHDRAWN : new Failed(failure));
        }
    }

    private boolean decide(Outcome decided) {
        if (!outcome.compareAndSet(null, decided)) {
            return false;
        }
        if (!(decided instanceof Granted)) {
            requester.ended = true;
        }
        wake.accept(this);
        return true;
    }
}
