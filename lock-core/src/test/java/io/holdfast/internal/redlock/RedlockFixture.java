package io.holdfast.internal.redlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.BackendOptions;
import io.holdfast.Lease;
import io.holdfast.LockPath;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.protocol.ClientId;
import io.holdfast.internal.protocol.Master;
import io.holdfast.spi.Ask;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A Redlock backend over five {@link FakeMaster}s, and one ticket. Recovery is off, so no epoch is read. */
abstract class RedlockFixture {
    static final Duration LEASE = Duration.ofSeconds(30);

    /** So long that the real time which a test takes does not matter. */
    static final Duration TIMEOUT = Duration.ofMinutes(10);

    static final Duration PROBE_INTERVAL = Duration.ofMillis(200);

    final FakeMaster a = new FakeMaster("a");
    final FakeMaster b = new FakeMaster("b");
    final FakeMaster c = new FakeMaster("c");
    final FakeMaster d = new FakeMaster("d");
    final FakeMaster e = new FakeMaster("e");
    final List<FakeMaster> all = List.of(a, b, c, d, e);
    final SteppedClock clock = new SteppedClock();

    /** The delays after which the backend has told a ticket to ask again. */
    final List<Duration> wakes = new ArrayList<>();

    final RedlockBackend backend = newBackend();
    final Ticket ticket = newTicket();

    Ticket newTicket() {
        LockKey key = new LockKey("lock:", LockPath.of("invoice"));
        return backend.begin(LockRequest.exclusive(key, Lease.fixed(LEASE)), new TicketListener() {
            @Override
            public void handedOver(int askNumber, Attempt.Granted grant) {
                throw new AssertionError("An offer is no vote.");
            }

            @Override
            public void wake(Duration delay) {
                wakes.add(delay);
            }
        });
    }

    static CompletableFuture<Attempt> tryOnce(Ticket asking) {
        return asking.attempt(new Ask(1, Duration.ZERO, CallMode.NON_BLOCKING));
    }

    CompletableFuture<Attempt> askAndQueue(int requestNumber) {
        return ticket.attempt(new Ask(requestNumber, Duration.ofHours(1), CallMode.NON_BLOCKING));
    }

    /** Has all five masters grant the ticket the lock, with the token 7. */
    void hold() {
        CompletableFuture<Attempt> attempt = tryOnce(ticket);
        all.forEach(master -> master.vote("granted 7"));
        assertThat(attempt).isCompletedWithValue(granted(7));
    }

    static Attempt granted(long token) {
        return new Attempt.Granted(token, 0, LEASE);
    }

    static void each(Consumer<FakeMaster> step, FakeMaster... masters) {
        List.of(masters).forEach(step);
    }

    static LockUnavailableException failureOf(CompletableFuture<?> result) {
        assertThat(result).isCompletedExceptionally();
        return (LockUnavailableException)
                result.handle((value, failure) -> failure.getCause()).join();
    }

    private RedlockBackend newBackend() {
        BackendOptions options =
                BackendOptions.defaults().withRecoveryGrace(Duration.ZERO).withCommandTimeout(TIMEOUT);
        ClientId clientId = new ClientId();
        return new RedlockBackend(
                List.copyOf(all), options, clock, (index, node) -> new Master(node, null, options, clientId, clock));
    }
}
