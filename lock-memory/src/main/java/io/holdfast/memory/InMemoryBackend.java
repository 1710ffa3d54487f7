package io.holdfast.memory;

import io.holdfast.LockInfo;
import io.holdfast.LockMode;
import io.holdfast.LockUnavailableException;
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
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One client's backend on an {@link InMemoryStore}. It gives every kind of lock, and excludes nobody outside this JVM, so it is for tests
 * only. Give it to {@link io.holdfast.LockClient#create}, which closes it with the client. Thread-safe.
 */
public final class InMemoryBackend implements LockBackend {
    /** Requests are answered at once. The client derives its own time limits from this, so it is the same as on Redis. */
    private static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(2);

    private final StoredLocks locks;
    private volatile boolean closed;

    private InMemoryBackend(StoredLocks locks) {
        this.locks = locks;
    }

    /** A backend on a new store of its own, for a test that needs one client and no faults. */
    public static InMemoryBackend create() {
        return connect(new InMemoryStore());
    }

    /** A backend on this store. Each client needs one of its own. */
    public static InMemoryBackend connect(InMemoryStore store) {
        return new InMemoryBackend(Objects.requireNonNull(store, "store").locks());
    }

    @Override
    public Ticket begin(LockRequest request, TicketListener listener) {
        return new InMemoryTicket(new StoredTicket(request, listener, () -> closed));
    }

    @Override
    public CompletableFuture<Optional<LockInfo>> inspect(LockKey key) {
        return request(key, () -> locks.inspect(key));
    }

    @Override
    public CompletableFuture<Boolean> forceRelease(LockKey key, long token) {
        return request(key, () -> locks.forceRelease(key, token));
    }

    @Override
    public CompletableFuture<Void> checkAvailable(String keyPrefix) {
        String outage = outage();
        return outage == null
                ? CompletableFuture.completedFuture(null)
                : failed(Reason.UNREACHABLE, "Locks are unavailable: " + outage);
    }

    @Override
    public boolean countsPermits() {
        return true;
    }

    @Override
    public Duration commandTimeout() {
        return COMMAND_TIMEOUT;
    }

    /** Refuses nothing, so that a client can be built with the settings that it has in production. */
    @Override
    public void check(LockRequest request) {}

    /** As on Redis, the locks that this client still holds stay until their leases end. */
    @Override
    public void close() {
        closed = true;
    }

    private <T> CompletableFuture<T> request(LockKey key, Supplier<T> operation) {
        String outage = outage();
        if (outage == null) {
            return CompletableFuture.completedFuture(operation.get());
        }
        return failed(key, Reason.UNREACHABLE, outage);
    }

    private static <T> CompletableFuture<T> failed(LockKey key, Reason reason, String why) {
        // A line break in a name could forge a line in a log.
        String name = key.name().replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
        return failed(reason, "Lock \"" + name + "\" is unavailable: " + why);
    }

    private @Nullable String outage() {
        if (closed) {
            return "its in-memory backend is closed.";
        }
        return locks.isAvailable() ? null : "the in-memory store was made unavailable.";
    }

    private static <T> CompletableFuture<T> failed(Reason reason, String message) {
        return CompletableFuture.failedFuture(new LockUnavailableException(reason, message, null));
    }

    private final class InMemoryTicket implements Ticket {
        private final StoredTicket stored;

        InMemoryTicket(StoredTicket stored) {
            this.stored = stored;
        }

        @Override
        public CompletableFuture<Attempt> attempt(Ask ask) {
            String outage = outage();
            return outage == null
                    ? locks.attempt(stored, !ask.patience().isZero(), this::otherPermits)
                    : failed(stored.key(), Reason.UNREACHABLE, outage);
        }

        @Override
        public CompletableFuture<Possession> extend(Duration lease, long token) {
            // A client learns of a loss through an extension, and loseLock must work during an outage too.
            return stored.lost
                    ? CompletableFuture.completedFuture(Possession.NOT_HELD)
                    : request(stored.key(), () -> locks.extend(stored, lease));
        }

        @Override
        public CompletableFuture<Possession> amend(LockMode mode, long token, Duration lease) {
            return request(stored.key(), () -> locks.amend(stored, mode, token, lease));
        }

        /** The store has one counter. */
        @Override
        public boolean hasPassedTokenOf(Ticket other) {
            return true;
        }

        @Override
        public void describe(String thread, @Nullable String traceId) {
            locks.describe(stored, thread, traceId);
        }

        @Override
        public CompletableFuture<Possession> expireAfter(Duration rest, long token) {
            return request(stored.key(), () -> locks.expireAfter(stored, rest));
        }

        @Override
        public CompletableFuture<Possession> release(CallMode mode) {
            return request(stored.key(), () -> locks.release(stored));
        }

        private CompletableFuture<Attempt> otherPermits(int inUse) {
            return failed(
                    stored.key(),
                    Reason.PERMITS_DIFFER,
                    "this caller gives the semaphore " + stored.request.permits()
                            + " permits, but others hold or await it with " + inUse
                            + ". Use one number everywhere. It can change once nobody holds or awaits a permit.");
        }
    }
}
