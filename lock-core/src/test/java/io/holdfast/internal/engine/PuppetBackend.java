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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A backend whose every answer is given by the test. It notes where the engine breaks its side of the SPI. */
final class PuppetBackend implements LockBackend {
    final List<Puppet> tickets = new ArrayList<>();
    final List<String> breaches = new ArrayList<>();
    volatile boolean answersReleases = true;
    volatile boolean answersAmendments = true;
    volatile boolean failsExtensions;
    volatile boolean sharesTokens;

    /** If positive, each ask is granted at once, under tokens from this one up. */
    volatile long grantsFrom;

    @Override
    public synchronized Ticket begin(LockRequest request, TicketListener listener) {
        Puppet ticket = new Puppet(request, listener);
        tickets.add(ticket);
        return ticket;
    }

    @Override
    public void check(LockRequest request) {}

    synchronized Puppet latest(String name) {
        return tickets.stream()
                .filter(ticket -> ticket.request.key().name().equals(name))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    synchronized Puppet latest() {
        return tickets.get(tickets.size() - 1);
    }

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

    final class Puppet implements Ticket {
        final LockRequest request;
        final TicketListener listener;
        final List<String> amendments = new ArrayList<>();
        final List<String> descriptions = new ArrayList<>();
        final List<Ask> asks = new ArrayList<>();
        final List<Long> extendedTokens = new ArrayList<>();
        final List<Long> extendedMillis = new ArrayList<>();
        private final Duration lease;
        volatile CompletableFuture<Attempt> attempt;
        volatile CompletableFuture<Possession> extension;
        volatile CompletableFuture<Possession> amendment;
        volatile CompletableFuture<Possession> release;
        int releases;

        Puppet(LockRequest request, TicketListener listener) {
            this.request = request;
            this.lease = request.lease().duration();
            this.listener = listener;
        }

        void grant(long token) {
            attempt.complete(new Attempt.Granted(token, 16, lease));
        }

        void busy() {
            attempt.complete(new Attempt.Busy(Duration.ofMillis(666)));
        }

        void handOver(int askNumber, long token) {
            listener.handedOver(askNumber, new Attempt.Granted(token, 16, Duration.ofSeconds(2)));
        }

        @Override
        public CompletableFuture<Attempt> attempt(Ask ask) {
            synchronized (PuppetBackend.this) {
                require(release == null, "asked after the release");
                require(attempt == null || attempt.isDone(), "two asks at once");
                asks.add(ask);
                attempt = new CompletableFuture<>();
                if (grantsFrom > 0) {
                    grant(grantsFrom);
                    grantsFrom = grantsFrom + 100;
                }
                return attempt;
            }
        }

        @Override
        public void describe(String thread, String traceId) {
            descriptions.add(thread);
        }

        @Override
        public CompletableFuture<Possession> extend(Duration length, long token) {
            synchronized (PuppetBackend.this) {
                extendedTokens.add(token);
                extendedMillis.add(length.toMillis());
                extension = failsExtensions
                        ? CompletableFuture.failedFuture(Rig.failure(Reason.UNREACHABLE))
                        : new CompletableFuture<>();
                return extension;
            }
        }

        @Override
        public CompletableFuture<Possession> amend(LockMode mode, long token, Duration length) {
            synchronized (PuppetBackend.this) {
                amendments.add(mode + " " + token + " " + length.toMillis());
                amendment = answersAmendments
                        ? CompletableFuture.completedFuture(Possession.HELD)
                        : new CompletableFuture<>();
                return amendment;
            }
        }

        @Override
        public boolean hasPassedTokenOf(Ticket other) {
            return sharesTokens;
        }

        @Override
        public CompletableFuture<Possession> release(CallMode mode) {
            synchronized (PuppetBackend.this) {
                require(attempt == null || attempt.isDone(), "released with an ask under way");
                releases++;
                release = answersReleases
                        ? CompletableFuture.completedFuture(Possession.HELD)
                        : new CompletableFuture<>();
                return release;
            }
        }

        private void require(boolean kept, String breach) {
            if (!kept) {
                breaches.add(breach);
            }
        }
    }
}
