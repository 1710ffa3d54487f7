package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.util.Checks;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Text;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Turns each kind of call, on each kind of lock, into re-entry, a waiter in one line, or a gathering from several. */
final class NamedLock implements DistributedLock {
    private final Lines lines;
    private final LockView.Entries viewEntries;
    private final Target target;
    private final LockOptions options;
    private final List<LockRequest> requests;

    /** Refuses what the backend cannot give. */
    NamedLock(Lines lines, LockView.Entries viewEntries, Target target, LockOptions options) {
        this.lines = lines;
        this.viewEntries = viewEntries;
        this.target = target;
        this.options = Objects.requireNonNull(options, "options");
        this.requests = target.requests(options, lines.context().besideRedisson());
        requests.forEach(lines.context().backend()::check);
    }

    @Override
    public String name() {
        return target.name();
    }

    @Override
    public LockHandle acquire(Duration maxWait) throws InterruptedException {
        return tryAcquire(maxWait).orElseThrow(() -> new LockTimeoutException(name(), maxWait));
    }

    @Override
    public Optional<LockHandle> tryAcquire() {
        return acquireThroughInterrupts(Duration.ZERO);
    }

    @Override
    public Optional<LockHandle> tryAcquire(Duration maxWait) throws InterruptedException {
        Checks.notNegative("wait", maxWait);
        if (Thread.interrupted()) {
            throw interrupted();
        }
        Pending pending = beginBlocking(maxWait);
        try {
            return widen(pending.result().get());
        } catch (ExecutionException refused) {
            return outcome(pending);
        } catch (InterruptedException interrupt) {
            pending.withdraw();
            if (pending.result().isCancelled()) {
                throw interrupted();
            }
            // The decision came first. It stands, and the interrupt is left for the caller to find.
            Thread.currentThread().interrupt();
            return outcome(pending);
        }
    }

    @Override
    public CompletableFuture<LockHandle> acquireAsync(Duration maxWait) {
        Checks.notNegative("wait", maxWait);
        lines.ensureOpen();
        Pending pending = begin(Reentry.none(requests), null, maxWait, CallMode.NON_BLOCKING);
        CompletableFuture<LockHandle> acquired = new CompletableFuture<>();
        Executor completions = lines.context().executors().completions();
        Futures.then(
                pending.result(),
                handle -> completions.execute(() -> complete(acquired, widen(handle), maxWait)),
                failure -> completions.execute(() -> acquired.completeExceptionally(failure)));
        Futures.always(acquired, () -> {
            if (!pending.result().isDone()) {
                pending.withdraw();
            }
        });
        return acquired;
    }

    @Override
    public Lock asLock() {
        NamedLock threadOwned = new NamedLock(lines, viewEntries, target, options.withReentrant(true));
        return new LockView(threadOwned, options, viewEntries);
    }

    @Override
    public String toString() {
        return "DistributedLock[" + Text.quote(name()) + ", " + options + "]";
    }

    Target target() {
        return target;
    }

    Optional<LockHandle> acquireThroughInterrupts(Duration maxWait) {
        return outcome(beginBlocking(maxWait));
    }

    private Pending beginBlocking(Duration maxWait) {
        lines.ensureOpen();
        Reentry reentry = Reentry.of(lines, requests, options.isReentrant());
        return begin(reentry, options.isReentrant() ? Thread.currentThread() : null, maxWait, Blocking.mode());
    }

    private Pending begin(Reentry reentry, @Nullable Thread owner, Duration maxWait, CallMode mode) {
        if (requests.size() > 1) {
            return new Gathering(lines, target, options, owner, reentry, maxWait).start();
        }
        return reentry.wanted().isEmpty()
                ? Pending.granted(reentry.entered().get(0))
                : lines.enqueue(reentry.wanted().get(0), options, owner, maxWait, mode);
    }

    private static Optional<LockHandle> outcome(Pending pending) {
        try {
            return widen(pending.result().join());
        } catch (CompletionException refused) {
            if (refused.getCause() instanceof LockUnavailableException unavailable) {
                throw Unavailable.forCaller(unavailable);
            }
            throw refused.getCause() instanceof LockLostException lost ? lost : Lines.closedException();
        }
    }

    private static Optional<LockHandle> widen(Optional<? extends Handle> handle) {
        return handle.map(LockHandle.class::cast);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Whoever cancelled has no use for the release's outcome.
    private void complete(CompletableFuture<LockHandle> acquired, Optional<LockHandle> handle, Duration maxWait) {
        if (handle.isEmpty()) {
            acquired.completeExceptionally(new LockTimeoutException(name(), maxWait));
        } else if (!acquired.complete(handle.get())) {
            handle.get().closeAsync();
        }
    }

    private InterruptedException interrupted() {
        return new InterruptedException("Interrupted while waiting for lock " + Text.quote(name()) + ".");
    }
}
