package io.holdfast.internal.protocol;

import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Locks on one master, with or without replicas. */
public final class MasterBackend implements LockBackend {
    private final Master master;

    public MasterBackend(Master master) {
        this.master = master;
    }

    /** Asks the master once, and throws if locks can never work on it. */
    public void probe() {
        try {
            master.validate().join();
        } catch (CompletionException failure) {
            MasterStatus.failIfPermanent(MasterFailure.of(master.address(), failure));
        }
    }

    @Override
    public CompletableFuture<Void> prepare(String keyPrefix, LockListener recoveries) {
        return master.prepare(keyPrefix)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        MasterFailure.of(master.address(), failure).whileConnecting()))
                .thenRun(() -> master.reportRecoveriesTo(recoveries));
    }

    @Override
    public CompletableFuture<Void> checkAvailable(String keyPrefix) {
        return master.checkAvailable(keyPrefix, master.deadline())
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        MasterFailure.of(master.address(), failure).aboutAllLocks()));
    }

    @Override
    public Ticket begin(LockRequest request, TicketListener listener) {
        return new MasterTicket(master, LockSpec.of(request), listener);
    }

    @Override
    public void check(LockRequest request) {
        master.check(request);
    }

    @Override
    public CompletableFuture<Optional<LockInfo>> inspect(LockKey key) {
        return master.translate(key.name(), master.inspect(key), Function.identity());
    }

    @Override
    public CompletableFuture<Boolean> forceRelease(LockKey key, long token) {
        return master.translate(key.name(), master.force(key, token), Function.identity());
    }

    @Override
    public boolean countsPermits() {
        return true;
    }

    @Override
    public Duration commandTimeout() {
        return master.options().commandTimeout();
    }

    @Override
    public void restart() {
        master.restart();
    }

    @Override
    public void close() {
        master.close();
    }
}
