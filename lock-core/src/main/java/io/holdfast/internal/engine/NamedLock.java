package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockObserver;
import io.holdfast.LockOptions;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.engine.AcquireCall.Failed;
import io.holdfast.internal.engine.AcquireCall.Granted;
import io.holdfast.internal.engine.AcquireCall.Outcome;
import io.holdfast.internal.engine.AcquireCall.TimedOut;
import io.holdfast.internal.engine.AcquireCall.Without;
import io.holdfast.internal.util.Checks;
import io.holdfast.internal.util.Errors;
import io.holdfast.internal.util.Stacks;
import io.holdfast.internal.util.Text;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Turns each kind of call, on each kind of lock, into re-entry, a {@link KeyAcquire} or a {@link MultiKeyAcquire}. */
final class NamedLock implements DistributedLock {
    /** More stack than a call needs. */
    private static final int CALL_KILOBYTES = 32;

    private final KeyTable table;
    private final EngineContext context;
    private final LockView.Entries viewEntries;
    private final KeyClaims claims;
    private final LockOptions options;
    private final List<LockRequest> requests;

    /** Refuses what the backend cannot give. */
    NamedLock(KeyTable table, LockView.Entries viewEntries, KeyClaims claims, LockOptions options) {
        this.table = table;
        this.context = table.context();
        this.viewEntries = viewEntries;
        this.claims = claims;
        this.options = Objects.requireNonNull(options, "options");
        this.requests = claims.requests(options, context.adaptRequest());
        requests.forEach(context.backend()::check);
    }

    @Override
    public String name() {
        return claims.name();
    }

    @Override
    public boolean overlaps(DistributedLock other) {
        return other instanceof NamedLock that
                ? table.equals(that.table) && claims.overlaps(that.claims)
                : DistributedLock.super.overlaps(other);
    }

    @Override
    public LockHandle acquire(Duration maxWait) throws InterruptedException {
        Optional<LockHandle> handle = acquireInterruptibly(maxWait, true);
        if (handle.isEmpty()) {
            throw new LockTimeoutException(name(), maxWait);
        }
        return handle.get();
    }

    @Override
    public Optional<LockHandle> tryAcquire() {
        return acquireThroughInterrupts(Duration.ZERO);
    }

    @Override
    public Optional<LockHandle> tryAcquire(Duration maxWait) throws InterruptedException {
        return acquireInterruptibly(maxWait, false);
    }

    @Override
    public CompletableFuture<LockHandle> acquireAsync(Duration maxWait) {
        Checks.notNegative("wait", maxWait);
        context.ensureOpen();
        LockUnavailableException refusal = refusal(requests.size());
        if (refusal != null) {
            return CompletableFuture.failedFuture(refusal);
        }
        AsyncAcquire acquire = new AsyncAcquire(maxWait);
        try {
            acquire.start(maxWait);
        } catch (RuntimeException refused) {
            acquire.report(new Failed(refused));
            throw refused;
        }
        return acquire.future;
    }

    @Override
    public Lock asLock() {
        NamedLock threadOwned = new NamedLock(table, viewEntries, claims, options.withReentrant(true));
        return new LockView(
                threadOwned, () -> threadOwned.acquireThroughInterrupts(Nanos.FOREVER), claims, options, viewEntries);
    }

    @Override
    public String toString() {
        return "DistributedLock[" + Text.quote(name()) + ", " + options + "]";
    }

    private Optional<LockHandle> acquireThroughInterrupts(Duration maxWait) {
        return acquireBlocking(maxWait, false, false);
    }

    private Optional<LockHandle> acquireInterruptibly(Duration maxWait, boolean throwIfBusy)
            throws InterruptedException {
        Checks.notNegative("wait", maxWait);
        if (Thread.interrupted()) {
            throw interrupted();
        }
        Optional<LockHandle> handle = acquireBlocking(maxWait, true, throwIfBusy);
        if (handle.isEmpty() && Thread.interrupted()) {
            throw interrupted();
        }
        return handle;
    }

    private LockTimeoutException timeout(TimedOut timedOut, Duration maxWait) {
        return new LockTimeoutException(
                name(), maxWait, timedOut.busy().name(), timedOut.busy().holder());
    }

    /**
     * Empty also if a heeded interrupt has ended the call. The interrupt stays set. The result is made in here, where
     * an Error still gives the lock back.
     */
    private Optional<LockHandle> acquireBlocking(Duration maxWait, boolean heedInterrupt, boolean throwIfBusy) {
        long deadline = context.now() + Nanos.of(maxWait);
        for (Duration left = maxWait; ; left = timeUntil(deadline)) {
            Requester requester = newRequester(
                    Thread.currentThread(),
                    options.isReentrant(),
                    context.tracing().traceId(),
                    maxWait,
                    deadline);
            try {
                Outcome outcome = askAndWait(requester, left, heedInterrupt);
                if (outcome instanceof Granted granted) {
                    return Optional.of(granted.handle());
                }
                if (outcome instanceof Failed failed) {
                    throw forCaller(failed.failure());
                }
                boolean interrupted = heedInterrupt && Thread.currentThread().isInterrupted();
                if (outcome instanceof TimedOut timedOut && throwIfBusy && !interrupted) {
                    throw timeout(timedOut, maxWait);
                }
                if (outcome != Without.RESTARTED || interrupted) {
                    return Optional.empty();
                }
                refuseIfOverdue(deadline);
                // A future's callback swallows a stack overflow, so a call that caused this restart would cause the
                // next too.
                Stacks.require(CALL_KILOBYTES);
            } catch (Error interrupted) {
                requester.ended = true;
                Errors.occurred = true;
                throw interrupted;
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The thread's earlier entries keep those holds as they were.
    private Outcome askAndWait(Requester requester, Duration maxWait, boolean heedInterrupt) {
        context.ensureOpen();
        Reentry reentry = Reentry.of(table, requests, requester);
        if (requests.size() == 1 && reentry.wanted().isEmpty()) {
            return new Granted(new GrantHandle(context, reentry.entered().get(0), requester));
        }
        LockUnavailableException refusal = refusal(reentry.wanted().size());
        if (refusal != null) {
            CompositeGrant.release(reentry.entered());
            throw refusal;
        }
        AcquireCall call =
                AcquireCall.blocking(context, requester, reentry.wanted().size());
        LockObserver.Wait observed =
                reentry.wanted().isEmpty() ? null : context.tracing().waiting(name());
        try {
            context.calls().add(call);
            call.follow(begin(reentry, requester, maxWait, Blocking.mode()));
            return call.await(heedInterrupt);
        } finally {
            context.calls().remove(call);
            AcquireCall.report(call.outcome(), observed);
        }
    }

    /** Null if the client has room for a call that wants so many keys. */
    private @Nullable LockUnavailableException refusal(int keys) {
        LockUnavailableException refusal = context.calls().refusal(name(), keys);
        if (refusal != null) {
            context.events().publish(listener -> listener.onUnavailable(name(), refusal));
        }
        return refusal;
    }

    private PendingAcquire begin(Reentry reentry, Requester requester, Duration maxWait, CallMode mode) {
        return requests.size() > 1
                ? new MultiKeyAcquire(table, claims, options, requester, reentry, maxWait).start()
                : table.enqueue(reentry.wanted().get(0), options, requester, maxWait, mode);
    }

    private Requester newRequester(
            Thread thread, boolean owns, @Nullable String traceId, Duration maxWait, long deadline) {
        Requester requester = new Requester(thread, owns, options, traceId);
        if (maxWait.isZero()) {
            options.minHold().ifPresent(least -> requester.tooLateAt = deadline + MinHold.longestTry(least));
        }
        return requester;
    }

    private void refuseIfOverdue(long deadline) {
        if (Nanos.reached(context.now(), deadline + context.commandTimeoutNanos())) {
            throw Unavailable.interrupted(name(), null);
        }
    }

    private Duration timeUntil(long deadline) {
        return Duration.ofNanos(Math.max(0, deadline - context.now()));
    }

    private static RuntimeException forCaller(Throwable failure) {
        if (failure instanceof LockUnavailableException unavailable) {
            return Unavailable.forCaller(unavailable);
        }
        return failure instanceof LockLostException lost ? lost : EngineContext.closedException();
    }

    private InterruptedException interrupted() {
        return new InterruptedException("Interrupted while waiting for lock " + Text.quote(name()) + ".");
    }

    /** A call of {@link #acquireAsync}. A restart of the client may repeat any of its steps. */
    private final class AsyncAcquire {
        private final AcquireFuture future = new AcquireFuture();
        private final Thread thread = Thread.currentThread();
        private final @Nullable String traceId = context.tracing().traceId();
        private final AtomicReference<LockObserver.@Nullable Wait> observed =
                new AtomicReference<>(context.tracing().waiting(name()));
        private final Duration maxWait;
        private final long deadline;

        AsyncAcquire(Duration maxWait) {
            this.maxWait = maxWait;
            this.deadline = context.now() + Nanos.of(maxWait);
        }

        void start(Duration left) {
            context.ensureOpen();
            Requester requester = newRequester(thread, false, traceId, maxWait, deadline);
            AcquireCall call = new AcquireCall(
                    context,
                    requester,
                    requests.size(),
                    decided -> context.executors().completions().execute(() -> deliver(decided)));
            try {
                context.calls().add(call);
                PendingAcquire pending = begin(Reentry.none(requests), requester, left, CallMode.NON_BLOCKING);
                future.withdrawBy(pending::withdrawIfOpen);
                call.follow(pending);
            } catch (RuntimeException refused) {
                context.calls().remove(call);
                throw refused;
            } catch (Error interrupted) {
                requester.ended = true;
                Errors.occurred = true;
                throw interrupted;
            }
        }

        @SuppressWarnings({"FutureReturnValueIgnored", "ReferenceEquality"
        }) // Whoever cancelled has no use for the release.
        private void deliver(AcquireCall call) {
            Outcome outcome = call.outcome();
            if (outcome != null && (outcome != Without.RESTARTED || future.isDone())) {
                report(outcome);
            }
            if (outcome instanceof Granted granted) {
                future.complete(granted.handle());
                if (future.isCompletedExceptionally() || future.join() != granted.handle()) {
                    granted.handle().requester.minHoldEnd = null;
                    granted.handle().closeAsync();
                }
            } else if (outcome instanceof Failed failed) {
                future.completeExceptionally(failed.failure());
            } else if (outcome instanceof TimedOut timedOut) {
                future.completeExceptionally(timeout(timedOut, maxWait));
            } else if (outcome == Without.RESTARTED && !future.isDone()) {
                startAgain();
            }
            context.calls().remove(call);
        }

        private void startAgain() {
            try {
                refuseIfOverdue(deadline);
                start(timeUntil(deadline));
            } catch (IllegalStateException | LockUnavailableException refused) {
                report(new Failed(refused));
                future.completeExceptionally(refused);
            }
        }

        void report(Outcome outcome) {
            AcquireCall.report(outcome, observed.getAndSet(null));
        }
    }
}
