package io.holdfast.internal.engine;

import io.holdfast.internal.engine.RequestWindow.Priority;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.Possession;
import io.holdfast.spi.Ticket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A ticket on its way out. Its release is sent again and again until Redis has taken it. During a minimum hold, Redis is first told when
 * that ends, and the release waits until then. The ticket meanwhile still has the lock, so its backend writes that back.
 */
final class PendingRelease {
    /** A server that was frozen may run a stale ask when it thaws, after the lease of that ask would have ended. */
    private static final long LEAST_PERSISTENCE = 60_000 * Nanos.MILLISECOND;

    /** How long a holder's callbacks can keep its lost lock from the next waiter. */
    private static final long MAX_DELAY = 500 * Nanos.MILLISECOND;

    private enum State {
        DELAYED,
        READY,
        SENT,
        FAILED,
        KEPT,
        DONE
    }

    private final EngineContext context;
    private final Effects effects;
    private final Backoff backoff;
    private final LockKey key;
    private final Ticket ticket;
    private final RequestWindow.Turn turn;
    private final long giveUpAt;
    private Priority priority;
    private State state = State.READY;
    private @Nullable Consumer<Possession> onFirstAnswer;

    /** When a delay ends, or whoever waits for the first answer goes on without it. */
    private long dueAt;

    private @Nullable MinHold minHold;
    private long token;

    /** An earlier try may have removed the lock unseen. */
    private boolean repeated;

    /** {@code expiresAt} is about when Redis would drop the ticket's lock by itself. */
    PendingRelease(
            EngineContext context,
            Effects effects,
            Backoff backoff,
            LockKey key,
            Ticket ticket,
            long expiresAt,
            RequestWindow.Turn turn,
            Priority priority,
            long now) {
        this.context = context;
        this.effects = effects;
        this.backoff = backoff;
        this.key = key;
        this.ticket = ticket;
        this.turn = turn;
        this.giveUpAt = expiresAt + LEAST_PERSISTENCE;
        this.priority = priority;
        this.dueAt = now + Nanos.NEVER;
    }

    boolean isDone() {
        return state == State.DONE;
    }

    long dueAt() {
        return dueAt;
    }

    /** The action runs once, within an event. It is given {@code NOT_HELD} only if Redis has said that the lock was gone. */
    void onFirstAnswer(Consumer<Possession> action, long atTheLatest) {
        onFirstAnswer = action;
        dueAt = atTheLatest;
    }

    /** Holds the release back, briefly, until a holder has been told of its loss. */
    void delayUntil(@Nullable CompletableFuture<?> reported, long now) {
        if (reported != null && !reported.isDone()) {
            state = State.DELAYED;
            dueAt = now + Math.min(MAX_DELAY, context.commandTimeoutNanos() / 4);
            effects.add(() -> effects.listen(reported, done -> endDelay(), failure -> endDelay()));
        }
    }

    void keepFor(MinHold kept, long lastToken) {
        minHold = kept;
        token = lastToken;
    }

    /** Whether the lock is still meant to stay. */
    boolean isKept(long now) {
        return minHold != null && !minHold.isOver(now);
    }

    /** Sends it again without waiting for an answer, which an Error may have swallowed. */
    void restart() {
        turn.end();
        if (state != State.DONE) {
            repeated = repeated || state == State.SENT;
            state = State.READY;
        }
    }

    /** {@code awaited} says that a caller's attempt cannot begin before this release is done. */
    void advance(long now, boolean awaited) {
        if (Nanos.reached(now, dueAt)) {
            dueAt = now + Nanos.NEVER;
            state = state == State.KEPT ? State.READY : state;
            endDelay();
            report(Possession.HELD);
        }
        if (state == State.FAILED && !backoff.isPaused()) {
            state = State.READY;
        }
        if (state == State.KEPT && context.isClosed()) {
            state = State.DONE;
        }
        if (state != State.READY) {
            return;
        }
        if (turn.take(awaited ? Priority.URGENT : priority)) {
            state = State.SENT;
            send(now);
        } else if (onFirstAnswer != null) {
            dueAt = Nanos.earlier(dueAt, now + context.commandTimeoutNanos());
        }
    }

    /** Whether it may be sent now. */
    boolean takeTurn() {
        return turn.take(priority);
    }

    /** Sends the release and the next attempt's first ask as one. */
    void sendWith(AcquireAttempt next) {
        state = State.SENT;
        next.askThrough(ask -> {
            Ticket.Relay relay;
            try {
                relay = ticket.releaseThenAttempt(next.ticket(), ask);
            } catch (RuntimeException failure) {
                CompletableFuture<Attempt> notAsked = CompletableFuture.failedFuture(failure);
                relay = new Ticket.Relay(CompletableFuture.failedFuture(failure), notAsked);
            }
            effects.listen(relay.released(), this::answered, this::failed);
            return relay.attempted();
        });
    }

    private void send(long now) {
        if (minHold != null && isKept(now)) {
            long until = minHold.until();
            Duration rest = Duration.ofMillis((until - now) / Nanos.MILLISECOND + 1);
            effects.await(() -> ticket.expireAfter(rest, token), answer -> expirySet(answer, until), this::failed);
        } else {
            boolean again = repeated;
            effects.request(ticket::release, answer -> answered(again ? Possession.HELD : answer), this::failed);
        }
    }

    private void expirySet(Possession possession, long until) {
        boolean held = possession == Possession.HELD;
        minHold = held ? minHold : null;
        state = held ? State.KEPT : State.READY;
        dueAt = until;
        turn.end();
        report(possession);
    }

    private void endDelay() {
        if (state == State.DELAYED) {
            state = State.READY;
        }
    }

    private void answered(Possession possession) {
        state = State.DONE;
        turn.end();
        report(possession);
    }

    private void failed(Throwable failure) {
        state = context.isClosed() || Nanos.reached(context.now(), giveUpAt) ? State.DONE : State.FAILED;
        priority = Priority.ROUTINE;
        turn.end();
        backoff.releaseFailed(Unavailable.from(key.name(), failure));
        report(Possession.HELD);
    }

    private void report(Possession possession) {
        Consumer<Possession> action = onFirstAnswer;
        onFirstAnswer = null;
        if (action != null) {
            action.accept(possession);
        }
    }
}
