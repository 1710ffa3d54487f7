package io.holdfast.jedis;

import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.LockUnavailableException;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A backend on a client with a key pre-processor, which keeps one application's keys apart from another's. Locks do not pass
 * through it, so under the default key prefix those applications would block each other and skip each other's jobs.
 */
record OwnPrefixRequired(LockBackend backend) implements LockBackend {
    private static final String DEFAULT_PREFIX = "lock:";

    @Override
    public CompletableFuture<Void> prepare(String keyPrefix, LockListener recoveries) {
        if (keyPrefix.equals(DEFAULT_PREFIX)) {
            return CompletableFuture.failedFuture(new LockUnavailableException(
                    LockUnavailableException.Reason.MISCONFIGURED,
                    "The Jedis client has a key pre-processor, which locks do not pass through. Give the LockClient a "
                            + "keyPrefix that keeps its locks apart as the pre-processor does your keys.",
                    null));
        }
        return backend.prepare(keyPrefix, recoveries);
    }

    @Override
    public CompletableFuture<Void> checkAvailable(String keyPrefix) {
        return backend.checkAvailable(keyPrefix);
    }

    @Override
    public Ticket begin(LockRequest request, TicketListener listener) {
        return backend.begin(request, listener);
    }

    @Override
    public CompletableFuture<Optional<LockInfo>> inspect(LockKey key) {
        return backend.inspect(key);
    }

    @Override
    public CompletableFuture<Boolean> forceRelease(LockKey key, long token) {
        return backend.forceRelease(key, token);
    }

    @Override
    public boolean countsPermits() {
        return backend.countsPermits();
    }

    @Override
    public Duration commandTimeout() {
        return backend.commandTimeout();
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
        backend.close();
    }
}
