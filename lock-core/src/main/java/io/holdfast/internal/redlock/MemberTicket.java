package io.holdfast.internal.redlock;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.LockMode;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.protocol.AcquireRequest;
import io.holdfast.internal.protocol.AcquireResult;
import io.holdfast.internal.protocol.LockOwner;
import io.holdfast.internal.protocol.LockSpec;
import io.holdfast.internal.protocol.MasterFailure;
import io.holdfast.internal.protocol.OwnerListener;
import io.holdfast.internal.util.Futures;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link QuorumTicket} does on one master. A round ends before its slowest master has answered, so the next
 * request could overtake the last. Requests that can grant or release are therefore put in order: each starts when the
 * one before has completed.
 */
final class MemberTicket {
    private final QuorumMember member;
    private final LockSpec spec;
    private final OwnerListener listener;
    private volatile LockOwner owner;
    private volatile boolean releasing;

    @GuardedBy("this")
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

    /**
     * {@code Master.restarts()} when {@link #last} was made. A request from before a restart of the backend may never
     * complete.
     */
    @GuardedBy("this")
    private int restartsAtLast;

    MemberTicket(QuorumMember member, LockSpec spec, OwnerListener listener) {
        this.member = member;
        this.spec = spec;
        this.listener = listener;
        this.owner = new LockOwner(member.master(), spec, listener);
    }

    /** A plain extension cannot create an entry, so it need not wait for earlier requests. */
    CompletableFuture<OptionalLong> extend(Duration lease, long token, long deadline) {
        LockOwner held = owner;
        return held.retryAfterWriteBack(() -> held.extend(lease, token, deadline), deadline);
    }

    void describe(String thread, @Nullable String traceId) {
        owner.describe(thread, traceId);
    }

    /** After a restart of the client a round can outlive the release, and nobody would release what it won under a new owner id. */
    CompletableFuture<AcquireResult> ask(AcquireRequest request) {
        return inOrder(() -> releasing
                ? CompletableFuture.failedFuture(
                        MasterFailure.silent(member.master().address()))
                : undoIfRecovering(owner.ask(request)));
    }

    /**
     * After a lost round, swaps this master's grant for a place in its queue. The place has a new owner id, because a
     * late copy of the release must not undo a later grant. Answers whether there was a grant.
     */
    CompletableFuture<Boolean> giveBackGrant(AcquireRequest request) {
        return inOrder(() -> {
            LockOwner granted = owner;
            if (!granted.isGranted() || releasing) {
                return CompletableFuture.completedFuture(false);
            }
            owner = new LockOwner(member.master(), spec, listener);
            LockOwner.Relay relay = granted.relay(owner, request);
            Futures.then(relay.released(), possession -> {}, failure -> member.releaseLater(granted));
            return undoIfRecovering(relay.answered()).thenApply(answer -> true);
        });
    }

    /**
     * Stores the round's token. It follows the request for the lock, so a master that grants late stores the same token
     * as the others.
     */
    CompletableFuture<OptionalLong> confirm(Duration lease, long token, long lastToken, long deadline) {
        return inOrder(
                () -> owner.retryAfterWriteBack(() -> owner.confirm(lease, token, lastToken, deadline), deadline));
    }

    /** Follows any grant or top-up that is under way, which would otherwise store the old mode or token. */
    CompletableFuture<OptionalLong> amend(LockMode mode, long token, Duration lease, long deadline) {
        return inOrder(() -> owner.retryAfterWriteBack(() -> owner.amend(mode, token, lease, deadline), deadline));
    }

    /** Follows any grant or top-up that is under way, which would otherwise store the whole lease. */
    CompletableFuture<OptionalLong> expireAfter(Duration rest, long token, long deadline) {
        return inOrder(() -> owner.retryAfterWriteBack(() -> owner.expireAfter(rest, token, deadline), deadline));
    }

    void topUp(Duration lease, long token, long lastToken) {
        Futures.then(
                inOrder(() -> releasing
                        ? CompletableFuture.completedFuture(false)
                        : undoIfRecovering(owner.topUp(
                                lease, token, lastToken, member.master().deadline()))),
                toppedUp -> {},
                member::failed);
    }

    /**
     * The ticket has won a majority. If this master refused it, it leaves its wait group here, since it will no longer
     * poll for that group.
     */
    void won() {
        owner.stopWaiting();
    }

    CompletableFuture<Possession> release() {
        releasing = true;
        return inOrder(() -> retryIfFailed(owner, owner.release(CallMode.NON_BLOCKING)));
    }

    /** Releases this ticket, and sends the next ticket's first request to the same master. */
    LockOwner.Relay relay(MemberTicket next, AcquireRequest request) {
        releasing = true;
        CompletableFuture<LockOwner.Relay> sent = new CompletableFuture<>();
        CompletableFuture<AcquireResult> answered =
                next.inOrder(() -> next.undoIfRecovering(sent.thenCompose(LockOwner.Relay::answered)));
        CompletableFuture<Possession> released = inOrder(() -> {
            LockOwner.Relay relay = owner.relay(next.owner, request);
            sent.complete(relay);
            return retryIfFailed(owner, relay.released());
        });
        return new LockOwner.Relay(released, answered);
    }

    /**
     * A ticket goes on when one master fails. If that master is recovering and has granted the lock, the entry would
     * block the true holder's write-back, and later count as a vote. So it is released, and the ticket goes on under a
     * new owner id.
     */
    private <T> CompletableFuture<T> undoIfRecovering(CompletableFuture<T> answered) {
        return answered.whenComplete((answer, failure) -> {
            if (failure != null
                    && MasterFailure.of(member.master().address(), failure).reason() == Reason.RECOVERING) {
                LockOwner undone = owner;
                owner = new LockOwner(member.master(), spec, listener);
                Futures.then(
                        undone.release(CallMode.NON_BLOCKING),
                        possession -> {},
                        unreleased -> member.releaseLater(undone));
            }
        });
    }

    private CompletableFuture<Possession> retryIfFailed(LockOwner released, CompletableFuture<Possession> answer) {
        Futures.then(answer, possession -> {}, failure -> member.releaseLater(released));
        return answer;
    }

    private <T> CompletableFuture<T> inOrder(Supplier<CompletableFuture<T>> step) {
        CompletableFuture<T> result = new CompletableFuture<>();
        CompletableFuture<?> before;
        synchronized (this) {
            int restarts = member.master().restarts();
            before = restarts == restartsAtLast ? last : CompletableFuture.completedFuture(null);
            restartsAtLast = restarts;
            last = result;
        }
        Futures.always(
                before, () -> Futures.then(Futures.calling(step), result::complete, result::completeExceptionally));
        return result;
    }
}
