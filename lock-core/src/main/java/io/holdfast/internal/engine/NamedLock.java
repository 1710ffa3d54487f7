package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException;
import io.holdfast.LossCause;
import io.holdfast.internal.util.Checks;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Text;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockKey;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Turns each kind of call into a waiter in the name's line, or into re-entry. */
final class NamedLock implements DistributedLock {
    private final Lines lines;
    private final LockView.Entries viewEntries;
    private final LockKey key;
    private final LockOptions options;

    NamedLock(Lines lines, LockView.Entries viewEntries, LockKey key, LockOptions options) {
        this.lines = lines;
        this.viewEntries = viewEntries;
        this.key = key;
        this.options = options;
    }

    @Override
    public String name() {
        return key.name();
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
        LockHandle again = reenter();
        if (again != null) {
            return Optional.of(again);
        }
        Waiter waiter = enqueue(blockingOwner(), maxWait, Blocking.mode());
        try {
            return waiter.result().get();
        } catch (ExecutionException refused) {
            return outcome(waiter);
        } catch (InterruptedException interrupt) {
            waiter.withdraw();
            if (waiter.result().isCancelled()) {
                throw interrupted();
            }
            // The decision came first. It stands, and the interrupt is left for the caller to find.
            Thread.currentThread().interrupt();
            return outcome(waiter);
        }
    }

    @Override
    public CompletableFuture<LockHandle> acquireAsync(Duration maxWait) {
        Waiter waiter = enqueue(null, Checks.notNegative("wait", maxWait), CallMode.NON_BLOCKING);
        CompletableFuture<LockHandle> acquired = new CompletableFuture<>();
        Executor completions = lines.context().executors().completions();
        Futures.then(
                waiter.result(),
                handle -> completions.execute(() -> complete(acquired, handle, maxWait)),
                failure -> completions.execute(() -> acquired.completeExceptionally(failure)));
        Futures.always(acquired, () -> {
            if (!waiter.result().isDone()) {
                waiter.withdraw();
            }
        });
        return acquired;
    }

    @Override
    public Lock asLock() {
        NamedLock threadOwned = new NamedLock(lines, viewEntries, key, options.withReentrant(true));
        return new LockView(threadOwned, options, viewEntries);
    }

    @Override
    public String toString() {
        return "DistributedLock[" + Text.quote(name()) + ", " + options + "]";
    }

    Optional<LockHandle> acquireThroughInterrupts(Duration maxWait) {
        LockHandle again = reenter();
        return again != null ? Optional.of(again) : outcome(enqueue(blockingOwner(), maxWait, Blocking.mode()));
    }

    IllegalStateException selfDeadlock() {
        return new IllegalStateException("Lock " + Text.quote(name())
                + " is held by this very thread, so a request that is not reentrant would wait for itself.");
    }

    private @Nullable Thread blockingOwner() {
        return options.isReentrant() ? Thread.currentThread() : null;
    }

    /** Null if this thread has no hold on the name. */
    private @Nullable LockHandle reenter() {
        lines.ensureOpen();
        Thread thread = Thread.currentThread();
        Line line = lines.find(name());
        LockHandle again = line == null ? null : line.compute(CallMode.NON_BLOCKING, () -> enter(line.holdOf(thread)));
        // In this order, because a lost hold is remembered before it leaves its line.
        Hold lost = again == null ? lines.context().lostHolds().find(thread, name()) : null;
        LossCause cause = lost == null ? null : lost.currentLoss();
        if (lost != null && cause != null && options.isReentrant()) {
            LockLostException refusal = lost.lostException(cause);
            refusal.addSuppressed(
                    new IllegalStateException("This thread cannot take the lock again until it has closed "
                            + "that handle. To let a lease run out unclosed, acquire with withReentrant(false)."));
            throw refusal;
        }
        return again;
    }

    private @Nullable LockHandle enter(@Nullable Hold own) {
        if (own != null && !options.isReentrant()) {
            throw selfDeadlock();
        }
        return own == null ? null : own.enter();
    }

    private Waiter enqueue(@Nullable Thread owner, Duration maxWait, CallMode mode) {
        while (true) {
            Line line = lines.open(key);
            Waiter waiter = new Waiter(line, options, owner, maxWait);
            if (line.compute(mode, () -> line.join(waiter))) {
                waiter.watchTime();
                return waiter;
            }
        }
    }

    private static Optional<LockHandle> outcome(Waiter waiter) {
        try {
            return waiter.result().join();
        } catch (CompletionException refused) {
            throw refused.getCause() instanceof LockUnavailableException unavailable
                    ? Unavailable.forCaller(unavailable)
                    : Lines.closedException();
        }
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
