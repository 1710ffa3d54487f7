package io.holdfast.internal.protocol;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.LockListener;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.internal.util.SharedQuery;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one client knows of one master's epoch. It lets requests for locks through only while the epoch is open, and reads the
 * epoch four times a second for as long as the client has anything to lose there. A holder therefore learns of lost data,
 * and writes its lock back, well within the grace for which a new epoch stays closed.
 */
final class EpochWatch {
    private static final Logger LOG = LoggerFactory.getLogger(EpochWatch.class);
    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    /** A connection to a host that has restarted stays silent, and the usual timeout would outlast the grace. */
    private static final long LEAST_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    /**
     * A grant confirms the epoch as of its sending. If its reply takes longer than this, and nothing has confirmed the
     * epoch since, it waits for another read. It might otherwise reach its holder too late to be written back.
     */
    private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** A new client logs a warning only if its first epoch stays closed for longer than this. */
    private static final long USUAL_GRACE_MILLIS = 2000;

    private static final long REPLICA_PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(450);

    private final Master master;
    private final Recovery recovery;
    private final Scheduler timer;
    private final EpochRecord record;
    private final byte[] writeCheck;
    private final WriteBacks writeBacks;
    private final RecentReleases releases;
    private final ShardingCheck sharding;
    private final SharedQuery<Epoch> refresh;
    private final Set<CompletableFuture<Void>> awaitingOpening = ConcurrentHashMap.newKeySet();

    /**
     * Identifies the loop of periodic reads that is running, so that one which {@link #restart} has replaced stops.
     * Null if there is none.
     */
    private final AtomicReference<@Nullable Object> watching = new AtomicReference<>();

    private volatile @Nullable Epoch current;
    /** A reply has shown that {@link #current} may be over. */
    private volatile boolean inDoubt;
    /** When the last request that found {@link #current} was sent. */
    private volatile long confirmedAt = System.nanoTime();

    private volatile long replacedAt = confirmedAt - TimeUnit.DAYS.toNanos(1);
    private volatile long lastReadNanos;

    @GuardedBy("this")
    private long lastReadAt = confirmedAt;

    private long replicasProbedAt = confirmedAt;

    @GuardedBy("this")
    private @Nullable RecoveryInProgress inProgress;

    /** A recovery that is under way, and who was told of its start. */
    private record RecoveryInProgress(String server, long since, LockListener listener) {}

    EpochWatch(Master master, Recovery recovery, String prefix, int homeSlot) {
        this.master = master;
        this.recovery = recovery;
        this.timer = recovery.timer();
        this.record = new EpochRecord(master, LockKeys.epochRecord(prefix, homeSlot));
        this.writeCheck = LockKeys.writeCheck(prefix, homeSlot);
        this.writeBacks = new WriteBacks(timer);
        this.releases = new RecentReleases(master, timer);
        this.sharding = new ShardingCheck(master, prefix);
        this.refresh = new SharedQuery<>(() -> read(false, master.deadline() - System.nanoTime()));
    }

    EpochRecord record() {
        return record;
    }

    WriteBacks writeBacks() {
        return writeBacks;
    }

    RecentReleases releases() {
        return releases;
    }

    ShardingCheck sharding() {
        return sharding;
    }

    @Nullable
    Epoch current() {
        return current;
    }

    /** Null unless a lock may be asked for now. */
    @Nullable
    Epoch openEpoch() {
        Epoch epoch = current;
        return epoch != null && epoch.isOpen() && !inDoubt && !epoch.server().isUnsafe() ? epoch : null;
    }

    /** The epoch, by a read that begins after this call. */
    CompletableFuture<Epoch> refresh() {
        return refresh.ask();
    }

    /** As {@link #refresh()}, and fails at the deadline. */
    CompletableFuture<Epoch> refresh(long deadline) {
        CompletableFuture<Epoch> read = recovery.until(deadline, () -> MasterFailure.silent(address()));
        Futures.then(refresh(), read::complete, read::completeExceptionally);
        return read;
    }

    /**
     * Succeeds if a fresh read finds the epoch open. If it is closed, the future fails as {@link Reason#RECOVERING}.
     * With {@code waitForOpening} that failure is delayed until the epoch opens or the deadline comes, so the caller
     * can retry at once.
     */
    CompletableFuture<Void> admit(boolean waitForOpening, long deadline) {
        CompletableFuture<Void> admitted =
                recovery.until(deadline, () -> recoveringOr(MasterFailure.silent(address())));
        Futures.then(
                refresh(),
                epoch -> {
                    if (epoch.server().isUnsafe()) {
                        admitted.completeExceptionally(MasterFailure.unsafe(address(), epoch.server()));
                    } else if (epoch.isOpen()) {
                        admitted.complete(null);
                    } else if (waitForOpening) {
                        awaitOpening(admitted);
                    } else {
                        admitted.completeExceptionally(MasterFailure.recovering(address(), epoch));
                    }
                },
                admitted::completeExceptionally);
        return admitted;
    }

    /** Whether a script that was sent at this time ran in this epoch. If not, the record is read again. */
    boolean confirms(Epoch epoch, ScriptReply reply, long sentAt) {
        boolean confirmed = record.confirms(epoch, reply) && !reply.server().isUnsafe();
        if (!isCurrent(epoch)) {
            return confirmed;
        }
        if (!confirmed) {
            inDoubt = true;
            Futures.always(refresh(), () -> {});
        } else if (sentAt - confirmedAt > 0) {
            confirmedAt = sentAt;
        }
        return confirmed;
    }

    boolean isCurrent(Epoch epoch) {
        Epoch known = current;
        return known != null && known.id().equals(epoch.id());
    }

    /** Whether another server has lately taken the master's place. */
    boolean wasReplacedWithin(Duration time) {
        return System.nanoTime() - replacedAt < time.toNanos();
    }

    boolean isFresh() {
        return System.nanoTime() - confirmedAt < FRESH_NANOS;
    }

    /**
     * Starts the periodic reads. They stop by themselves once the client holds, awaits and has lately released nothing
     * here.
     */
    void keepWatching() {
        if (watching.get() == null) {
            Object run = new Object();
            if (watching.compareAndSet(null, run)) {
                timer.after(INTERVAL_NANOS, () -> readPeriodically(run));
            }
        }
    }

    /** After an Error, nothing that was under way can be counted on to end. */
    void restart() {
        refresh.restart();
        writeBacks.restart();
        releases.restart();
        Object run = new Object();
        watching.set(run);
        timer.after(0, () -> readPeriodically(run));
    }

    /** How long an urgent request may take, which is longer on a slow link. */
    long urgentTimeoutNanos() {
        return Math.max(
                LEAST_TIMEOUT_NANOS,
                Math.min(3 * lastReadNanos, master.options().commandTimeout().toNanos()));
    }

    private void readPeriodically(Object run) {
        if (!run.equals(watching.get())) {
            return;
        }
        long now = System.nanoTime();
        releases.dropExpired(now);
        if (master.isCluster()) {
            writeBacks.followMovedSlots(now);
            probeReplicas(now);
        }
        if (hasWork()) {
            Futures.always(
                    read(true, urgentTimeoutNanos()),
                    () -> timer.at(now + INTERVAL_NANOS, () -> readPeriodically(run)));
            return;
        }
        watching.compareAndSet(run, null);
        if (hasWork()) {
            keepWatching();
        }
    }

    /**
     * Makes an empty write that the replicas must acknowledge. A cluster announces no failover, and a master that is
     * cut off takes two seconds to miss its replica. When the acknowledgement fails, the transport asks the other
     * masters at once who owns the slot.
     */
    private void probeReplicas(long now) {
        if (!writeBacks.isEmpty() && now - replicasProbedAt >= REPLICA_PROBE_NANOS) {
            replicasProbedAt = now;
            // The short deadline also limits the WAIT of any batch that it joins.
            Futures.always(
                    master.write(writeCheck, ScriptCall.LISTED_REPLICAS, now + 2 * urgentTimeoutNanos()), () -> {});
        }
    }

    private boolean hasWork() {
        Epoch epoch = current;
        return !writeBacks.isEmpty()
                || !releases.isEmpty()
                || master.channel().hasReceivers()
                || (epoch != null && !epoch.isOpen());
    }

    private CompletableFuture<Epoch> read(boolean urgent, long timeoutNanos) {
        long sentAt = System.nanoTime();
        return record.read(writeBacks, urgent, timeoutNanos).thenApply(epoch -> {
            lastReadNanos = System.nanoTime() - sentAt;
            return update(epoch, sentAt);
        });
    }

    /**
     * Stores the result of a read, and starts any write-backs that it calls for. Answers with the newest known epoch,
     * which is not this one if a later read has overtaken it.
     */
    private Epoch update(Epoch epoch, long sentAt) {
        recovery.enableBackupsIfEvicting(epoch.server());
        Epoch before;
        synchronized (this) {
            before = current;
            boolean same = before != null && before.id().equals(epoch.id());
            boolean opens = same && epoch.isOpen();
            if (before != null && !opens && (sentAt - lastReadAt < 0 || (same && before.isOpen()))) {
                return before;
            }
            lastReadAt = sentAt - lastReadAt > 0 ? sentAt : lastReadAt;
            confirmedAt = sentAt;
            current = epoch;
            inDoubt = false;
            reportRecovery(epoch);
        }
        if (before != null && !before.id().equals(epoch.id())) {
            epochChanged(before, epoch);
        } else if (before == null && epoch.closedMillis() > USUAL_GRACE_MILLIS) {
            LOG.warn("{}", MasterFailure.recovering(address(), epoch).getMessage());
        }
        writeBacks.catchUp(epoch);
        releases.catchUp(epoch, sentAt);
        if (epoch.isOpen()) {
            failWaitingCallsSoThatTheyRetry();
        } else {
            keepWatching();
            readWhenDue(epoch);
        }
        return epoch;
    }

    private void epochChanged(Epoch ended, Epoch next) {
        LOG.warn(
                "Redis at {} may have lost locks, as in a restart, a failover or a flush. This client writes its own back.",
                address());
        if (!ended.server().runId().equals(next.server().runId()) && !record.ignoresIdentity()) {
            replacedAt = System.nanoTime();
            master.reconnect(record.slot());
        }
        // The waiters' places may be gone, and an offer that one of them has not seen must be undone.
        master.channel().wakeAll();
    }

    /** Listeners only queue an event, so they are called under the monitor, which keeps the events in order. */
    @GuardedBy("this")
    private void reportRecovery(Epoch epoch) {
        long now = System.nanoTime();
        if (inProgress == null && !epoch.isOpen()) {
            inProgress = new RecoveryInProgress(address(), now, recovery.listener());
            inProgress.listener().onRecoveryStarted(inProgress.server());
        } else if (inProgress != null && epoch.isOpen()) {
            Duration took = Duration.ofNanos(now - inProgress.since());
            inProgress.listener().onRecoveryEnded(inProgress.server(), took, writeBacks.takeRestoredCount());
            inProgress = null;
        }
    }

    private void readWhenDue(Epoch closed) {
        long left = TimeUnit.MILLISECONDS.toNanos(closed.closedMillis());
        if (left < INTERVAL_NANOS) {
            timer.after(left, () -> Futures.always(refresh(), () -> {}));
        }
    }

    @SuppressWarnings("CollectionUndefinedEquality") // A future is equal only to itself, which is what is wanted.
    private void awaitOpening(CompletableFuture<Void> admitted) {
        awaitingOpening.add(admitted);
        Futures.always(admitted, () -> awaitingOpening.remove(admitted));
        Epoch epoch = current;
        if (epoch != null && epoch.isOpen()) {
            failWaitingCallsSoThatTheyRetry();
        }
    }

    private void failWaitingCallsSoThatTheyRetry() {
        awaitingOpening.forEach(admitted -> admitted.completeExceptionally(MasterFailure.recovering(address())));
    }

    private String address() {
        return master.addressOf(record.slot());
    }

    private MasterFailure recoveringOr(MasterFailure other) {
        Epoch epoch = current;
        return epoch != null && !epoch.isOpen() ? MasterFailure.recovering(address(), epoch) : other;
    }
}
