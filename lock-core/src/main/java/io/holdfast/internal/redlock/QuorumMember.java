package io.holdfast.internal.redlock;

import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.node.ServerInfo;
import io.holdfast.internal.protocol.LockOwner;
import io.holdfast.internal.protocol.Master;
import io.holdfast.internal.protocol.MasterFailure;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.spi.CallMode;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One master of the set: what is known of its health, clock and run id, and the failed releases that must be sent to it
 * again.
 */
final class QuorumMember {
    private static final long PROBE_INTERVAL_NANOS = 200_000_000L;
    private static final long RETRY_PAST_LEASE_NANOS = 60_000_000_000L;
    private static final long NO_CLOCK = Long.MIN_VALUE;

    private final Master master;
    private final HealthTrackingNode node;
    private final Scheduler scheduler;
    private final long retryReleaseForNanos;
    private final Map<LockOwner, Long> unreleasedUntil = new ConcurrentHashMap<>();
    private final AtomicBoolean probeScheduled = new AtomicBoolean();
    private volatile long clockOffsetMicros = NO_CLOCK;
    private volatile String runId = ServerInfo.NOT_REPORTED;

    QuorumMember(Master master, HealthTrackingNode node, Scheduler scheduler, long maxLeaseNanos) {
        this.master = master;
        this.node = node;
        this.scheduler = scheduler;
        this.retryReleaseForNanos = maxLeaseNanos + RETRY_PAST_LEASE_NANOS;
    }

    Master master() {
        return master;
    }

    String runId() {
        return runId;
    }

    /**
     * Whether a new request is likely to be answered. If the last one failed, this also starts probing the master until
     * it answers again.
     */
    boolean isResponsive() {
        if (node.isFailing()) {
            scheduleProbe();
        }
        return node.isResponsive();
    }

    /** False for a master that has stopped answering, since its calls are not worth waiting for. */
    boolean hasCallsInFlight() {
        return node.isResponsive() && !node.isIdle();
    }

    /** An external lock's requests do not pass through the node, which would otherwise not learn of their failures. */
    void failed(Throwable failure) {
        if (MasterFailure.of(master.address(), failure).reason() == Reason.UNREACHABLE) {
            node.markFailing();
        }
    }

    /**
     * The master read its clock at some time between the request and now. An earlier estimate that fits is kept, since a reply that is read
     * late would set the clock back, and the client's next waiter would rank ahead of those that came before it.
     */
    void recordClockAndRun(long askedAt, long micros, String run) {
        long least = micros - scheduler.nanoTime() / 1000;
        long most = micros - askedAt / 1000;
        long known = clockOffsetMicros;
        clockOffsetMicros = known > most ? least : Math.max(known, least);
        runId = run;
    }

    /** The master's time, carried forward from its answers on the monotonic clock. */
    OptionalLong micros(long nanoTime) {
        long offset = clockOffsetMicros;
        return offset == NO_CLOCK ? OptionalLong.empty() : OptionalLong.of(offset + nanoTime / 1000);
    }

    /**
     * Repeats a failed release until the master takes it. Nobody else would, because the caller's release succeeds with
     * a majority.
     */
    void releaseLater(LockOwner owner) {
        unreleasedUntil.putIfAbsent(owner, scheduler.nanoTime() + retryReleaseForNanos);
        scheduleProbe();
    }

    void restart() {
        master.restart();
        probeScheduled.set(false);
        scheduleProbe();
    }

    private void scheduleProbe() {
        if (!probeScheduled.get() && probeScheduled.compareAndSet(false, true)) {
            scheduler.after(PROBE_INTERVAL_NANOS, this::probeAndRelease);
        }
    }

    private void probeAndRelease() {
        long now = scheduler.nanoTime();
        unreleasedUntil.values().removeIf(until -> now - until > 0);
        Futures.always(master.probe().thenCompose(probe -> releaseAll()), () -> {
            probeScheduled.set(false);
            if (node.isFailing() || !unreleasedUntil.isEmpty()) {
                scheduleProbe();
            }
        });
    }

    private CompletableFuture<Void> releaseAll() {
        return CompletableFuture.allOf(unreleasedUntil.keySet().stream()
                .map(owner -> owner.release(CallMode.NON_BLOCKING).thenRun(() -> unreleasedUntil.remove(owner)))
                .toArray(CompletableFuture<?>[]::new));
    }
}
