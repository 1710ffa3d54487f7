package io.holdfast.internal.engine;

import io.holdfast.internal.util.Scheduler;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

/**
 * What all the keys of one client share.
 *
 * @param attempts bounds the asks for locks that are in flight
 * @param releases does the same for releases, which so never wait behind an ask
 * @param pacedReleases does the same for the releases of calls that allow themselves fewer at once
 */
record EngineContext(
        LockBackend backend,
        Scheduler scheduler,
        CallbackExecutors executors,
        EventPublisher events,
        LostHolds lostHolds,
        OpenCalls calls,
        SuspendDetector suspensions,
        RequestWindow attempts,
        RequestWindow releases,
        RequestWindow pacedReleases,
        UnaryOperator<LockRequest> adaptRequest,
        Tracing tracing,
        AtomicBoolean closed) {

    List<RequestWindow> windows() {
        return List.of(attempts, releases, pacedReleases);
    }

    static IllegalStateException closedException() {
        return new IllegalStateException("The lock client is closed.");
    }

    boolean isClosed() {
        return closed.get();
    }

    void ensureOpen() {
        if (isClosed()) {
            throw closedException();
        }
    }

    long now() {
        return scheduler.nanoTime();
    }

    /** The time for a request that leaves now. A suspension that is already over is noticed first, so that it does not count against it. */
    long sendingNow() {
        suspensions.total();
        return now();
    }

    /** As {@link Nanos#validUntil}, on a clock that runs on while the machine is suspended. */
    long leaseEnd(long sentAt, Duration ttl) {
        return Nanos.validUntil(sentAt, ttl) + suspensions.totalAt(sentAt);
    }

    /** A {@link #leaseEnd} on the monotonic clock, as that stands now. */
    long validUntil(long leaseEnd) {
        return leaseEnd - suspensions.total();
    }

    long commandTimeoutNanos() {
        return backend.commandTimeout().toNanos();
    }
}
