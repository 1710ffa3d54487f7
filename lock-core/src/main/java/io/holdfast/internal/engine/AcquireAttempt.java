package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockHolder;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.engine.RequestWindow.Priority;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.Ask;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A ticket that asks for the lock on behalf of a key's waiters, again and again, until it has won it, has failed or is not wanted. */
final class AcquireAttempt implements TicketListener {
    /** An older refusal times nobody out, for Redis may have gone since. */
    private static final long REFUSAL_COUNTS = 1000 * Nanos.MILLISECOND;

    /** How often it asks again while the votes of several masters are split, unless it is woken. */
    private static final long SPLIT_VOTE_POLL = 50 * Nanos.MILLISECOND;

    private final EngineContext context;
    private final Effects effects;
    private final Backoff backoff;
    private final WaitQueue queue;
    private final LockRequest request;
    private final Ticket ticket;
    private final RequestWindow.Turn turn;

    private long nextAskAt;
    private Priority nextAskPriority;

    private int askNumber;
    private long askedAt;
    private long patience;
    private long arrivalsAtAsk;
    private boolean unanswered;

    /** The answer to the last ask, if it was no grant and nothing has overtaken it. */
    private @Nullable Attempt refusal;

    private long refusedAt;

    /** Until when a split vote keeps callers waiting whose own time is up. It is set by the first one. */
    private @Nullable Long splitVoteEnds;

    /** A hand-over that came before the answer to its ask. */
    private Attempt.@Nullable Granted earlyHandOver;

    private boolean grantedTooLate;
    private boolean ended;
    private @Nullable HeldLease won;

    AcquireAttempt(
            EngineContext context, Effects effects, Backoff backoff, WaitQueue queue, LockRequest request, long now) {
        this.context = context;
        this.effects = effects;
        this.backoff = backoff;
        this.queue = queue;
        this.request = request;
        this.nextAskAt = now;
        this.nextAskPriority = backoff.attemptFailure() == null ? Priority.USUAL : Priority.ROUTINE;
        this.turn = context.attempts().newTurn(effects::tick);
        this.ticket = context.backend().begin(request, this);
    }

    Ticket ticket() {
        return ticket;
    }

    Lease lease() {
        return request.lease();
    }

    /** The lock, once this attempt has it. */
    @Nullable
    HeldLease won() {
        return won;
    }

    /** Whether the ticket may be released: a release must not overtake an ask. */
    boolean isOver() {
        return ended && !unanswered;
    }

    /** Whether the wait for a turn has left Redis less than a command timeout to answer. */
    boolean wasHeldBack() {
        return turn.hasWaited()
                && !(unanswered && Nanos.reached(context.now(), askedAt + context.commandTimeoutNanos()));
    }

    long dueAt(long now) {
        return ended || unanswered || Nanos.reached(now, nextAskAt) ? now + Nanos.NEVER : nextAskAt;
    }

    void end() {
        ended = true;
        if (!unanswered) {
            turn.end();
        }
    }

    /** Ends it without waiting for an answer, which an Error may have swallowed. */
    void abandon() {
        unanswered = false;
        won = null;
        end();
    }

    /**
     * Times out the overdue waiters for whom the last refusal speaks. After an ask that took no place in Redis's queue, the lock may have
     * been free ever since, so those who came later need an ask of their own. So do all, if the refusal is old.
     */
    void timeOutRefused(long now) {
        if (refusal == null || unanswered || splitVoteLeft(askedAt) > 0 || !queue.hasOverdue(now)) {
            return;
        }
        LockHolder holder = refusal instanceof Attempt.Busy busy ? busy.holder() : null;
        if (Nanos.reached(now, refusedAt + REFUSAL_COUNTS)) {
            refusal = null;
            askBy(now, Priority.USUAL);
            // If the alarm came very late, as after a pause or among very many, the ask still gets a moment to be
            // answered.
            queue.giveUpNoEarlierThan(now + context.commandTimeoutNanos() / 4);
        } else if (patience > 0) {
            queue.timeOutOverdue(now, holder);
        } else {
            queue.timeOutFirst(arrivalsAtAsk, now, holder);
        }
    }

    void askIfDue(long now) {
        if (ended || unanswered || !Nanos.reached(now, nextAskAt)) {
            return;
        }
        if (turn.take(priority(now))) {
            askThrough(ticket::attempt);
        }
    }

    /** Under overload, callers who are about to fail give way, or every turn would go to an ask whose answer comes too late. */
    private Priority priority(long now) {
        WaitQueue.Waiter first = queue.first();
        if (askNumber == 0 && nextAskPriority == Priority.USUAL && first != null && first.requester.holdsKeys) {
            return Priority.HOLDING_KEYS;
        }
        if (!queue.hasOverdue(now)
                || (turn.hasWaited() && queue.patience(now - context.commandTimeoutNanos() * 3 / 4) == 0)) {
            return nextAskPriority;
        }
        return nextAskPriority.orHigher(askNumber == 0 ? Priority.FIRST_AND_OVERDUE : Priority.OVERDUE);
    }

    /** Makes the next ask by a given route to this attempt's ticket. A lease that it is granted counts from now. */
    void askThrough(Function<Ask, CompletableFuture<Attempt>> route) {
        unanswered = true;
        earlyHandOver = null;
        askedAt = context.sendingNow();
        nextAskAt = askedAt + Nanos.NEVER;
        nextAskPriority = Priority.ROUTINE;
        arrivalsAtAsk = queue.arrivals();
        patience = Math.max(queue.patience(askedAt), splitVoteLeft(askedAt));
        int number = ++askNumber;
        Duration toWait = Duration.ofNanos(patience);
        effects.request(mode -> route.apply(new Ask(number, toWait, mode)), this::answered, this::failed);
    }

    @Override
    public void handedOver(int number, Attempt.Granted grant) {
        effects.submit(() -> {
            if (number != askNumber) {
                askBy(context.now(), Priority.URGENT);
            } else if (unanswered) {
                earlyHandOver = grant;
            } else if (!ended) {
                takeHandOver(grant);
            }
        });
    }

    @Override
    public void wake(Duration delay) {
        effects.submit(() -> askBy(context.now() + Nanos.of(delay), Priority.URGENT));
    }

    @Override
    public void recheck() {
        effects.submit(() -> {
            if (won != null) {
                won.recheck();
            }
        });
    }

    private void answered(Attempt answer) {
        unanswered = false;
        refusal = null;
        turn.end();
        if (ended) {
            return;
        }
        backoff.attemptAnswered();
        if (answer instanceof Attempt.Granted grant) {
            takeGrant(grant);
        } else if (earlyHandOver != null) {
            takeHandOver(earlyHandOver);
        } else {
            takeRefusal(answer);
        }
    }

    private void failed(Throwable failure) {
        unanswered = false;
        if (!ended) {
            backoff.attemptFailed(Unavailable.from(request.key().name(), failure));
        }
        end();
    }

    private void takeRefusal(Attempt answer) {
        refusal = answer;
        refusedAt = context.now();
        if (answer instanceof Attempt.Busy busy) {
            askBy(refusedAt + Nanos.of(busy.retryAfter()), Priority.ROUTINE);
        } else {
            splitVoteEnds = Objects.requireNonNullElse(splitVoteEnds, askedAt + context.commandTimeoutNanos() / 2);
            askBy(refusedAt + SPLIT_VOTE_POLL, Priority.OVERDUE);
        }
        // The backend keeps the place no longer than it was told to, and a waiter with more patience may have come
        // since.
        askBy(askedAt + patience, patience > 0 ? Priority.ROUTINE : Priority.USUAL);
    }

    private long splitVoteLeft(long time) {
        return refusal instanceof Attempt.Contested && splitVoteEnds != null ? Math.max(0, splitVoteEnds - time) : 0;
    }

    private void takeGrant(Attempt.Granted grant) {
        if (win(grant, 0) != null) {
            return;
        }
        if (!grantedTooLate) {
            // Connecting or a pause can eat a short lease once. Twice means that the lease is too short for the link.
            grantedTooLate = true;
            askBy(context.now(), Priority.URGENT);
        } else {
            failed(Unavailable.lock(
                    request.key().name(),
                    Reason.UNREACHABLE,
                    "Redis's answers take longer than the lease of "
                            + lease().duration().toMillis()
                            + (request.isPart() ? " ms under which it is gathered." : " ms. Use a longer lease."),
                    null));
        }
    }

    /**
     * A hand-over is short, and counts from the ask that it answers. If the lease renews and enough is left, the lock is taken and extended
     * at once. Otherwise another ask confirms it, since that is answered with the full lease.
     */
    private void takeHandOver(Attempt.Granted grant) {
        refusal = null;
        HeldLease taken = lease().isRenewing() ? win(grant, grant.ttl().toNanos() / 2) : null;
        if (taken != null) {
            taken.renewNow();
        } else {
            askBy(context.now(), Priority.URGENT);
        }
    }

    /** Takes the lock if it is still valid for longer than this. */
    private @Nullable HeldLease win(Attempt.Granted grant, long longerThan) {
        long now = context.now();
        HeldLease granted = new HeldLease(context, effects, ticket, request, grant, askedAt, now);
        if (granted.validUntil() - now > longerThan) {
            end();
            won = granted;
        }
        return won;
    }

    private void askBy(long time, Priority priority) {
        nextAskAt = Nanos.earlier(nextAskAt, time);
        nextAskPriority = nextAskPriority.orHigher(priority);
    }
}
