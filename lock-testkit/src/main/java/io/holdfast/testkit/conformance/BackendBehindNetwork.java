package io.holdfast.testkit.conformance;

import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.LockMode;
import io.holdfast.spi.Ask;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Possession;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The backend under test as its client sees it across a {@link SimulatedNetwork}. */
final class BackendBehindNetwork implements LockBackend {
    private final LockBackend backend;
    private final SimulatedNetwork network;
    private final Duration commandTimeout;
    private final Consumer<LockKey> usedKeys;
    private volatile boolean refusedAWaiter;
    private volatile boolean closed;

    BackendBehindNetwork(
            LockBackend backend, SimulatedNetwork network, Duration commandTimeout, Consumer<LockKey> usedKeys) {
        this.backend = backend;
        this.network = network;
        this.commandTimeout = commandTimeout;
        this.usedKeys = usedKeys;
    }

    boolean hasRefusedAWaiter() {
        return refusedAWaiter;
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public CompletableFuture<Void> prepare(String keyPrefix, LockListener recoveries) {
        return backend.prepare(keyPrefix, recoveries);
    }

    @Override
    public CompletableFuture<Void> checkAvailable(String keyPrefix) {
        return send(new LockKey(keyPrefix, "health"), () -> backend.checkAvailable(keyPrefix));
    }

    @Override
    public Ticket begin(LockRequest request, TicketListener listener) {
        LockKey key = request.key();
        usedKeys.accept(key);
        return new RemoteTicket(key, backend.begin(request, new TicketListener() {
            @Override
            public void handedOver(int askNumber, Attempt.Granted grant) {
                network.notifyClient(key, () -> listener.handedOver(askNumber, grant));
            }

            @Override
            public void wake(Duration delay) {
                network.notifyClient(key, () -> listener.wake(delay));
            }

            @Override
            public void recheck() {
                network.notifyClient(key, listener::recheck);
            }
        }));
    }

    @Override
    public CompletableFuture<Optional<LockInfo>> inspect(LockKey key) {
        return send(key, () -> backend.inspect(key));
    }

    @Override
    public CompletableFuture<Boolean> forceRelease(LockKey key, long token) {
        return send(key, () -> backend.forceRelease(key, token));
    }

    @Override
    public boolean countsPermits() {
        return backend.countsPermits();
    }

    @Override
    public Duration commandTimeout() {
        return commandTimeout;
    }

    @Override
    public void check(LockRequest request) {
        backend.check(request);
    }

    @Override
    public void restart() {
        backend.restart();
    }

    @Override
    public void close() {
        network.cut();
        backend.close();
        closed = true;
    }

    private <T> CompletableFuture<T> send(LockKey key, Supplier<CompletableFuture<T>> request) {
        return network.send(key, commandTimeout, request);
    }

    /** A call that was held up goes on from another thread, which the backend may not block. */
    private static CallMode modeHere(CallMode asked, Thread caller) {
        return Thread.currentThread().equals(caller) ? asked : CallMode.NON_BLOCKING;
    }

    private final class RemoteTicket implements Ticket {
        private final LockKey key;
        private final Ticket ticket;

        RemoteTicket(LockKey key, Ticket ticket) {
            this.key = key;
            this.ticket = ticket;
        }

        @Override
        public CompletableFuture<Attempt> attempt(Ask ask) {
            Thread caller = Thread.currentThread();
            return send(
                    key,
                    () -> noteRefusal(
                            ask, ticket.attempt(new Ask(ask.number(), ask.patience(), modeHere(ask.mode(), caller)))));
        }

        @Override
        public CompletableFuture<Possession> extend(Duration lease, long token) {
            return send(key, () -> ticket.extend(lease, token));
        }

        @Override
        public CompletableFuture<Possession> amend(LockMode mode, long token, Duration lease) {
            return send(key, () -> ticket.amend(mode, token, lease));
        }

        /** It changes no lock, so no fault is spent on it. */
        @Override
        public void describe(String thread, @Nullable String traceId) {
            ticket.describe(thread, traceId);
        }

        @Override
        public boolean hasPassedTokenOf(Ticket other) {
            return ticket.hasPassedTokenOf(((RemoteTicket) other).ticket);
        }

        @Override
        public CompletableFuture<Possession> expireAfter(Duration rest, long token) {
            return send(key, () -> ticket.expireAfter(rest, token));
        }

        @Override
        public CompletableFuture<Possession> release(CallMode mode) {
            Thread caller = Thread.currentThread();
            return send(key, () -> ticket.release(modeHere(mode, caller)));
        }

        /** The backend's own shortcut is tested while no fault is in force. Under a fault, the two calls travel one by one. */
        @Override
        public Relay releaseThenAttempt(Ticket next, Ask ask) {
            return network.isFaultless()
                    ? ticket.releaseThenAttempt(((RemoteTicket) next).ticket, ask)
                    : Ticket.super.releaseThenAttempt(next, ask);
        }

        private CompletableFuture<Attempt> noteRefusal(Ask ask, CompletableFuture<Attempt> reply) {
            return reply.thenApply(answer -> {
                if (answer instanceof Attempt.Busy && !ask.patience().isZero()) {
                    refusedAWaiter = true;
                }
                return answer;
            });
        }
    }
}
