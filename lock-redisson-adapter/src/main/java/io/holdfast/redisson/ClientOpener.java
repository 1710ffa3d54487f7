package io.holdfast.redisson;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.util.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;

/**
 * Opens a node's client on demand, on a thread of its own, because Redisson blocks while it starts and fails if the
 * server is down. Once a client is open, reconnecting is Redisson's job.
 */
final class ClientOpener {
    private static final long RETRY_PAUSE_MILLIS = 100;
    private static final long CLOSE_PATIENCE_MILLIS = 2000;

    private final ClientSource source;
    private final String address;
    private volatile @Nullable CompletableFuture<RedissonClient> attempt;
    private volatile @Nullable RedissonClient client;
    private @Nullable Thread opener;
    private boolean closed;

    ClientOpener(ClientSource source) {
        this.source = source;
        this.address = ClientTraits.address(source.config());
    }

    String address() {
        return address;
    }

    /** The client if it is open. */
    @Nullable
    RedissonClient current() {
        return client;
    }

    /** The outcome of the running attempt or of a new one. Fails only with a {@link NodeException} without doubt. */
    CompletableFuture<RedissonClient> client() {
        CompletableFuture<RedissonClient> latest = attempt;
        return latest != null && !latest.isCompletedExceptionally() ? latest : nextAttempt();
    }

    void close() {
        Thread running;
        RedissonClient open;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            running = opener;
            open = client;
        }
        // A pending interrupt would cut each step of the shutdown short, and leave threads behind.
        boolean interrupted = Thread.interrupted();
        try {
            if (open != null) {
                source.dispose(open);
            } else if (running != null) {
                running.interrupt();
                running.join(CLOSE_PATIENCE_MILLIS);
            }
        } catch (InterruptedException again) {
            interrupted = true;
        } finally {
            source.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private synchronized CompletableFuture<RedissonClient> nextAttempt() {
        CompletableFuture<RedissonClient> latest = attempt;
        if (latest != null && !latest.isCompletedExceptionally()) {
            return latest;
        }
        if (closed) {
            return CompletableFuture.failedFuture(RedissonFailures.closed(address()));
        }
        CompletableFuture<RedissonClient> next = new CompletableFuture<>();
        long pause = latest == null ? 0 : RETRY_PAUSE_MILLIS;
        attempt = next;
        opener = Threads.named("redisson-connect").newThread(() -> open(pause, next));
        opener.start();
        return next;
    }

    private void open(long pauseMillis, CompletableFuture<RedissonClient> outcome) {
        RedissonClient opened;
        try {
            TimeUnit.MILLISECONDS.sleep(pauseMillis);
            opened = source.open();
            // Netty's timer swallows an interrupt of the thread that first uses it, which must not be a caller's.
            ClientServers.managerOf(opened).getServiceManager().getTimer().start();
        } catch (InterruptedException | RuntimeException | LinkageError failure) {
            outcome.completeExceptionally(RedissonFailures.ofOpening(address(), failure));
            return;
        }
        if (adopt(opened)) {
            outcome.complete(opened);
        } else {
            Thread.interrupted();
            source.dispose(opened);
            outcome.completeExceptionally(RedissonFailures.closed(address()));
        }
    }

    private synchronized boolean adopt(RedissonClient opened) {
        if (!closed) {
            client = opened;
        }
        return !closed;
    }
}
