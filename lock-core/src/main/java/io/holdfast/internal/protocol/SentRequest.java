package io.holdfast.internal.protocol;

import io.holdfast.internal.node.BulkScript;
import io.holdfast.internal.node.ReadBack;
import io.holdfast.internal.node.ScriptReply;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A request for a lock, and what was known when it left. A grant counts only if it was made in that same open epoch.
 *
 * @param watch null, as is the epoch, if recovery is off
 * @param subscription the {@link WakeUpChannel#subscriptionNumber}
 */
record SentRequest(
        AcquireRequest request,
        @Nullable EpochWatch watch,
        @Nullable Epoch epoch,
        int subscription,
        long at) {
    /** Null if the master's epoch is not known to be open. */
    static @Nullable SentRequest ifOpen(Master master, LockSpec spec, AcquireRequest request) {
        EpochWatch watch = master.recovery().watchOf(spec.keys());
        Epoch epoch = watch == null ? null : watch.openEpoch();
        return watch != null && epoch == null
                ? null
                : new SentRequest(request, watch, epoch, master.channel().subscriptionNumber(), System.nanoTime());
    }

    @Nullable
    ReadBack readBack(boolean needsRun) {
        if (watch == null) {
            return needsRun ? ReadBack.SAME_RUN : null;
        }
        return watch.record().readBack(needsRun);
    }

    /** The scripts that this request may share with others, or null. A later request than the first has met a rival, and is likely to again. */
    @Nullable
    BulkScripts bulkScripts() {
        return watch == null
                        || epoch == null
                        || request.number() > 1
                        || watch.record().ignoresIdentity()
                ? null
                : watch.sharding().scriptsAt(epoch, at);
    }

    /** The script that the release after this request may share with others, or null. */
    @Nullable
    BulkScript bulkRelease() {
        BulkScripts scripts = watch == null || epoch == null || !watch.isCurrent(epoch)
                ? null
                : watch.sharding().scriptsIn(epoch, System.nanoTime());
        return scripts == null ? null : scripts.release();
    }

    boolean isInAnotherEpochThan(@Nullable SentRequest earlier) {
        return epoch != null
                && earlier != null
                && earlier.epoch != null
                && !earlier.epoch.id().equals(epoch.id());
    }

    boolean ranInEpoch(ScriptReply reply) {
        return watch == null || epoch == null || watch.confirms(epoch, reply, at);
    }

    /**
     * Registers a granted entry for write-backs. False if its epoch has already ended, so that the grant must not
     * count.
     */
    boolean keep(HeldEntry entry, long token, Duration ttl) {
        return watch == null || epoch == null || entry.granted(watch, epoch, token, at, ttl);
    }

    void keepWatching() {
        if (watch != null) {
            watch.keepWatching();
        }
    }

    /**
     * Whether the epoch was confirmed so lately that a holder could still write its entry back in time, should a new
     * epoch have begun since.
     */
    boolean isFresh() {
        return watch == null || watch.isFresh();
    }

    /** Whether the master has just been seen to be up, and still in the epoch of this request. */
    boolean isEpochUnchanged() {
        return watch != null && epoch != null && watch.isCurrent(epoch) && watch.isFresh();
    }

    /**
     * Passes the answer on. A grant whose epoch was not confirmed lately waits for another read, and fails if the epoch
     * has changed.
     */
    CompletableFuture<AcquireResult> unlessOutdated(Master master, AcquireResult answer) {
        if (watch == null || epoch == null || !answer.isGranted() || isFresh()) {
            return CompletableFuture.completedFuture(answer);
        }

        String askedIn = epoch.id();
        return watch.refresh(request.deadline()).thenApply(found -> {
            if (!found.id().equals(askedIn)) {
                throw MasterFailure.recovering(master.address());
            }
            return answer;
        });
    }
}
