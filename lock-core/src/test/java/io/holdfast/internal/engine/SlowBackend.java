package io.holdfast.internal.engine;

import io.holdfast.LockInfo;
import io.holdfast.LockMode;
import io.holdfast.LockUnavailableException.Reason;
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
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A backend that serves one request after another on a test's clock, and fails those that it cannot answer in time. */
final class SlowBackend implements LockBackend {
    /** The names that some other client holds. */
    final Set<String> taken = new HashSet<>();

    /** The names that this client holds, each with the longest lease that it has asked for. */
    final Map<String, Duration> held = new HashMap<>();

    /** The names whose master is further away than the others', each with its round trip. */
    final Map<String, Duration> distant = new HashMap<>();

    int requests;
    int timeouts;

    private final ManualScheduler clock;
    private final Duration roundTrip;
    private final Duration eachRequest;
    private long idleAt;
    private long lastToken;

    SlowBackend(ManualScheduler clock, Duration roundTrip, Duration eachRequest) {
        this.clock = clock;
        this.roundTrip = roundTrip;
        this.eachRequest = eachRequest;
        this.idleAt = clock.nanoTime();
    }

    /** Answers nothing for so long, as in a pause of the JVM. */
    void stall(Duration length) {
        idleAt = Nanos.later(idleAt, clock.nanoTime()) + length.toNanos();
    }

    @Override
    public Ticket begin(LockRequest request, TicketListener listener) {
        String name = request.key().name();
        return new Ticket() {
            @Override
            public CompletableFuture<Attempt> attempt(Ask ask) {
                return serve(name, () -> {
                    if (taken.contains(name)) {
                        return new Attempt.Busy(Duration.ofMillis(666));
                    }
                    held.put(name, request.lease().duration());
                    lastToken += 100;
                    return new Attempt.Granted(lastToken, 16, request.lease().duration());
                });
            }

            @Override
            public CompletableFuture<Possession> extend(Duration length, long token) {
                return serve(name, () -> {
                    held.computeIfPresent(name, (key, lease) -> lease.compareTo(length) < 0 ? length : lease);
                    return Possession.HELD;
                });
            }

            @Override
            public CompletableFuture<Possession> amend(LockMode mode, long token, Duration length) {
                return extend(length, token);
            }

            @Override
            public CompletableFuture<Possession> release(CallMode mode) {
                return serve(name, () -> held.remove(name) == null ? Possession.NOT_HELD : Possession.HELD);
            }
        };
    }

    private <T> CompletableFuture<T> serve(String name, Supplier<T> request) {
        requests++;
        long now = clock.nanoTime();
        idleAt = Nanos.later(idleAt, now) + eachRequest.toNanos();
        long answeredAt = idleAt + distant.getOrDefault(name, roundTrip).toNanos();
        CompletableFuture<T> answer = new CompletableFuture<>();
        clock.at(answeredAt, () -> answer.complete(request.get()));
        if (answeredAt - now > commandTimeout().toNanos()) {
            clock.at(now + commandTimeout().toNanos(), () -> {
                timeouts++;
                answer.completeExceptionally(Rig.failure(Reason.UNREACHABLE));
            });
        }
        return answer;
    }

    @Override
    public void check(LockRequest request) {}

    @Override
    public CompletableFuture<Optional<LockInfo>> inspect(LockKey key) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Boolean> forceRelease(LockKey key, long token) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Duration commandTimeout() {
        return Duration.ofSeconds(2);
    }

    @Override
    public void close() {}
}
