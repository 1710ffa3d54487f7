package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.engine.RequestWindow.Priority;
import io.holdfast.internal.engine.WaitQueue.Waiter;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.Possession;
import io.holdfast.spi.Ticket;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of one key in one client. An event only records what has happened, here or in one of the parts. {@link #advance}
 * then makes every transition, and is the only code that connects the parts.
 *
 * <pre>
 *            a waiter              granted             last handle closed, or lock lost
 *   idle ---------------> attempt ---------> hold -------------------------------------> release ---> idle
 *                            |               |  ^                                          ^
 *                            |               +--+ passed to the next local waiter          |
 *                            +-------------------------------------------------------------+
 *                                        failed, or nobody waits any more
 * </pre>
 *
 * There is at most one attempt or one hold. Releases of earlier tickets may still be under way beside either.
 */
final class KeyState {
    private final EngineContext context;
    private final LockKey key;
    private final Effects effects;
    private final WaitQueue queue;
    private final Backoff backoff = new Backoff();
    private final List<PendingRelease> releases = new ArrayList<>(1);
    private @Nullable AcquireAttempt attempt;
    private @Nullable LocalHandoff handoff;
    private @Nullable LocalHold hold;
    private boolean retired;

    KeyState(EngineContext context, LockKey key, Effects effects) {
        this.context = context;
        this.key = key;
        this.effects = effects;
        this.queue = new WaitQueue(context, effects);
    }

    /** Comes before every event, so that no late answer can revive a lock whose time is up. */
    void checkValidity() {
        if (hold != null) {
            hold.checkValidity();
        }
    }

    /** False if this state has retired, and the caller needs a new one. */
    boolean join(Waiter waiter) {
        if (!retired) {
            queue.add(waiter);
            // An earlier failure is no answer to this caller.
            backoff.endPause();
        }
        return !retired;
    }

    void withdraw(Waiter waiter) {
        queue.withdraw(waiter);
    }

    /** Gives releases that have failed one more try at once. */
    void clientClosing() {
        backoff.endPause();
    }

    /** Leaves a lock that is still held to the end of its lease. */
    void forgetHolder() {
        if (hold != null) {
            hold.lease().end();
            hold = null;
        }
    }

    /** Keeps a lock that is held, and drops the rest: after an Error, no request or answer that was under way can be counted on. */
    void restart() {
        queue.rebuild();
        backoff.endPause();
        if (attempt != null) {
            attempt.abandon();
        }
        releases.forEach(PendingRelease::restart);
        if (hold != null) {
            hold.closeUnwantedEntries();
            hold.lease().renewNow();
        }
    }

    /** The hold that has the lock now, if any. */
    @Nullable
    LocalHold currentHold() {
        return hold != null && hold.isCurrent() ? hold : null;
    }

    boolean hasHold() {
        return hold != null;
    }

    /** Whether its holder has left within a minimum hold, and it has no other since. */
    boolean isOnlyKept(long now) {
        return hold == null && !releases.isEmpty() && areAllKept(now);
    }

    /** Whether nothing is left in it. It then never serves a call again. */
    boolean isRetired() {
        return retired;
    }

    /** What to tell a caller whose time is up with no answer. */
    LockUnavailableException outage() {
        LockUnavailableException failure = backoff.attemptFailure();
        if (failure != null) {
            return failure;
        }
        if (attempt != null && attempt.wasHeldBack()) {
            String why = "this client had too many unanswered requests to ask for it in time. "
                    + "Redis is slow or down, or too many calls came at once.";
            return Unavailable.lock(key.name(), Reason.UNREACHABLE, why, null);
        }
        return Unavailable.silent(key.name(), context.backend().commandTimeout());
    }

    /** Makes every transition that the recorded facts and the time call for. */
    void advance(long now) {
        if (retired) {
            return;
        }
        backoff.advance(now);
        takeGrant(now);
        if (hold != null) {
            advanceHold(hold, now);
        }
        refuseWaiters(now);
        answerRefused(dropUnwantedAttempt(now));
        for (int index = releases.size() - 1; index >= 0; index--) {
            PendingRelease release = releases.get(index);
            release.advance(now, !queue.isEmpty());
            if (release.isDone()) {
                releases.remove(index);
            }
        }
        // Waiting for the releases keeps the client from being refused by its own leftovers, and bounds their number.
        if (attempt == null && hold == null && areAllKept(now)) {
            Waiter first = queue.first();
            retired = first == null && releases.isEmpty();
            if (first != null && !backoff.isPaused()) {
                attempt = new AcquireAttempt(context, effects, backoff, queue, first.request, now);
            }
        }
        if (attempt != null) {
            attempt.askIfDue(now);
        }
    }

    /** When {@link #advance} has something to do next, if no other event comes. */
    long dueAt(long now) {
        long due = Nanos.earlier(queue.dueAt(now), backoff.dueAt(now));
        due = attempt == null ? due : Nanos.earlier(due, attempt.dueAt(now));
        due = hold == null ? due : Nanos.earlier(due, hold.dueAt());
        for (int index = 0; index < releases.size(); index++) {
            due = Nanos.earlier(due, releases.get(index).dueAt());
        }
        return due;
    }

    /** A minimum hold is not waited for here. Redis refuses this client as it does any other, unless an operator has ended it. */
    private boolean areAllKept(long now) {
        for (int index = 0; index < releases.size(); index++) {
            if (!releases.get(index).isKept(now)) {
                return false;
            }
        }
        return true;
    }

    private void takeGrant(long now) {
        HeldLease won = attempt == null ? null : attempt.won();
        Waiter first = won == null ? null : firstWaiterFor(won.lease());
        if (won != null && first != null) {
            handoff = new LocalHandoff(won, now);
            admit(handoff, first, now);
        }
    }

    private void advanceHold(LocalHold current, long now) {
        current.advance(now);
        if (current.lease().isEnded()) {
            release(current, now).delayUntil(current.lossReported(), now);
        } else if (current.isVacant()) {
            passOrRelease(current, now);
        }
    }

    private void passOrRelease(LocalHold vacant, long now) {
        Waiter next = vacant.minHold() == null ? queue.first() : null;
        if (next != null && !vacant.isLost() && handoff != null && handoff.canPassTo(next.request, now)) {
            vacant.released(Possession.HELD);
            admit(handoff, next, now);
            return;
        }
        PendingRelease release = release(vacant, now);
        if (next != null && release.takeTurn()) {
            // The client rejoins the queue in Redis in the same round trip.
            attempt = new AcquireAttempt(context, effects, backoff, queue, next.request, now);
            release.sendWith(attempt);
        }
    }

    /** No call lies between the two assignments, so no Error can leave the ticket with both owners or with none. */
    private void admit(LocalHandoff from, Waiter waiter, long now) {
        LocalHold admitted = new LocalHold(
                context,
                effects,
                from.lease(),
                from.takeToken(now),
                waiter.request,
                waiter.options,
                waiter.requester,
                now);
        LocalHold.Entry entry = admitted.enterFirst(waiter.request, waiter.requester);
        hold = admitted;
        attempt = null;
        queue.grant(waiter, entry, now);
    }

    /** The release is noted first, so that no Error can make this state forget the ticket. */
    private PendingRelease release(LocalHold ended, long now) {
        HeldLease lease = ended.lease();
        PendingRelease release = newRelease(
                lease.ticket(), lease.mayLastUntil(), releaseTurn(ended.asker().mostReleases), Priority.URGENT, now);
        release.onFirstAnswer(ended::released, now + Nanos.NEVER);
        MinHold minHold = ended.minHold();
        if (minHold != null) {
            release.keepFor(minHold, lease.token());
            lease.weakenUnasked(minHold.mode());
        }
        releases.add(release);
        hold = null;
        lease.end();
        return release;
    }

    /**
     * A waiter whose time is up is refused as soon as it is known why. With a request under way nothing is known yet, since only its
     * answer tells busy from down. One command timeout later the waiter fails whatever has come.
     */
    private void refuseWaiters(long now) {
        LockUnavailableException lasting = backoff.takeLastingFailure();
        if (queue.isEmpty()) {
            return;
        }
        LockUnavailableException pausedBy = backoff.pausedBy();
        if (context.isClosed()) {
            queue.failAll(EngineContext.closedException());
        } else if (hold != null) {
            if (queue.hasOverdue(now)) {
                queue.timeOutOverdue(now, hold.holder(now));
            }
        } else if (lasting != null) {
            queue.failAll(lasting);
        } else if (attempt != null && !attempt.isOver()) {
            attempt.timeOutRefused(now);
        } else if (pausedBy != null && pausedBy.reason() != Reason.RECOVERING) {
            // A recovery ends by itself, so it is waited out like a slow answer.
            queue.failOverdue(now, pausedBy);
        }
        if (queue.mustGiveUp(now)) {
            queue.failOverdue(now - context.commandTimeoutNanos(), outage());
        }
    }

    /** Returns the release that undoes the attempt, if that is over. */
    private @Nullable PendingRelease dropUnwantedAttempt(long now) {
        if (attempt == null) {
            return null;
        }
        if (firstWaiterFor(attempt.lease()) == null) {
            attempt.end();
        }
        if (!attempt.isOver()) {
            return null;
        }
        long mayLastUntil = now + attempt.lease().duration().toNanos();
        PendingRelease undo = newRelease(attempt.ticket(), mayLastUntil, releaseTurn(null), Priority.USUAL, now);
        releases.add(undo);
        attempt = null;
        return undo;
    }

    /** A caller who is refused expects to have left nothing behind, so it waits for the first try at that. */
    private void answerRefused(@Nullable PendingRelease undo) {
        List<Waiter> refused = queue.takeRefused();
        if (refused.isEmpty()) {
            return;
        }
        if (undo == null || context.isClosed()) {
            refused.forEach(queue::answer);
        } else {
            long deadline = refused.stream()
                    .mapToLong(waiter -> waiter.deadline)
                    .reduce(Nanos::earlier)
                    .orElseThrow();
            undo.onFirstAnswer(possession -> refused.forEach(queue::answer), deadline + context.commandTimeoutNanos());
        }
    }

    private PendingRelease newRelease(
            Ticket ticket, long mayLastUntil, RequestWindow.Turn turn, Priority priority, long now) {
        return new PendingRelease(context, effects, backoff, key, ticket, mayLastUntil, turn, priority, now);
    }

    private RequestWindow.Turn releaseTurn(@Nullable Integer mostInFlight) {
        return mostInFlight == null
                ? context.releases().newTurn(effects::tick)
                : context.pacedReleases().newTurn(mostInFlight, effects::tick);
    }

    /** A ticket serves only waiters that want the lease which it asked for. */
    private @Nullable Waiter firstWaiterFor(Lease lease) {
        Waiter first = queue.first();
        return first != null && first.request.lease().equals(lease) ? first : null;
    }
}
