package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockMode;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Possession;
import io.holdfast.spi.Ticket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A ticket that has the lock in Redis: until when it is valid, and the requests that renew or amend it. */
final class HeldLease {
    private static final Duration SHORTEST_LEASE = Duration.ofMillis(10);
    private static final long COARSEST_GRID = 50 * Nanos.MILLISECOND;
    private static final long SLOWEST_RETRY = 1000 * Nanos.MILLISECOND;
    private static final long FASTEST_CHECK = 1000 * Nanos.MILLISECOND;

    /** Most holds end sooner, and so send nothing more. By then the lock is no longer passed inside the client. */
    private static final long DESCRIBE_AFTER = 1000 * Nanos.MILLISECOND;

    private final EngineContext context;
    private final Effects effects;
    private final Ticket ticket;
    private final LockKey key;
    private final Attempt.Granted grant;
    private Lease lease;
    private volatile LockMode mode;

    /** See {@link EngineContext#leaseEnd}. */
    private volatile long leaseEnd;

    /** Redis has said that it no longer has the lock. */
    private volatile boolean removed;

    /** How long Redis may keep the lock, if it ran every request, answered or not. */
    private long mayLastUntil;

    private long renewAt;
    private long describeAt;

    /** The highest token that has been used with this ticket. */
    private long token;

    /** Redis gives later holders larger tokens than this. */
    private long safeToken;

    /** Its lease, mode or token is no longer what was granted. */
    private boolean altered;

    private boolean ended;

    HeldLease(
            EngineContext context,
            Effects effects,
            Ticket ticket,
            LockRequest request,
            Attempt.Granted grant,
            long askedAt,
            long now) {
        this.context = context;
        this.effects = effects;
        this.ticket = ticket;
        this.key = request.key();
        this.grant = grant;
        this.lease = request.lease();
        this.mode = request.mode();
        this.leaseEnd = context.leaseEnd(askedAt, grant.ttl());
        this.mayLastUntil = now + lease.duration().toNanos();
        this.renewAt = lease.isRenewing() ? nextRenewal(askedAt, lease.duration()) : nextCheck(askedAt);
        this.describeAt = now + DESCRIBE_AFTER - Math.floorMod(now, COARSEST_GRID);
    }

    Ticket ticket() {
        return ticket;
    }

    LockKey key() {
        return key;
    }

    Attempt.Granted grant() {
        return grant;
    }

    Lease lease() {
        return lease;
    }

    /** Safe to read without the monitor. */
    LockMode mode() {
        return mode;
    }

    /** Safe to read without the monitor. */
    long validUntil() {
        return context.validUntil(leaseEnd);
    }

    /** Safe to read without the monitor. */
    boolean isRemoved() {
        return removed;
    }

    long token() {
        return token;
    }

    long mayLastUntil() {
        return mayLastUntil;
    }

    long renewAt() {
        return renewAt;
    }

    /** When a renewal or the holder's description is due. */
    long dueAt() {
        return Nanos.earlier(renewAt, describeAt);
    }

    /** Tells the backend the holder's thread and trace, once. */
    void describeIfDue(Requester holder, long now) {
        if (Nanos.reached(now, describeAt)) {
            describeAt = now + Nanos.NEVER;
            effects.add(() -> ticket.describe(holder.shownThread(), holder.shownTraceId()));
        }
    }

    /** Whether the client has let go of the lock. No answer then changes anything. */
    boolean isEnded() {
        return ended;
    }

    void end() {
        ended = true;
    }

    /** Whether it is as good as a new grant of this lease, with time enough left for a renewal. */
    boolean canServe(Lease wanted, long now) {
        return lease.isRenewing()
                && lease.equals(wanted)
                && !altered
                && validUntil() - now > Math.min(period(lease.duration()), SLOWEST_RETRY / 2);
    }

    /** The extension, of at most {@code longest}, that would make the lock valid until then. Zero if it is already. */
    Duration lengthToReach(long time, Duration longest, long now) {
        if (Nanos.reached(validUntil(), time)) {
            return Duration.ZERO;
        }
        Duration rest = Nanos.leaseToLast(time - now);
        return rest.compareTo(longest) < 0 ? rest : longest;
    }

    void useReservedToken(long reserved) {
        token = reserved;
        safeToken = reserved;
    }

    void renewNow() {
        renewBy(context.now());
    }

    void renewBy(long time) {
        renewAt = Nanos.earlier(renewAt, time);
    }

    /** Sees to a re-entry that wants this lease. Only a longer one is asked for at once, since most re-entries end before it matters. */
    void cover(Duration wanted, long now) {
        if (wanted.compareTo(lease.duration()) > 0) {
            altered = true;
            renewBy(now);
        } else if (!wanted.isZero()) {
            renewBy(now + (validUntil() - now) / 2);
        }
    }

    /**
     * The next renewal does not wait for this one, which may hang on a dead connection for longer than is left. With a length of zero the
     * lock is only checked, so that its holder hears of a removal.
     */
    void renew(Duration length, long holderToken) {
        if (length.isZero()) {
            long now = context.now();
            renewAt = nextCheck(now);
            if (validUntil() - now > FASTEST_CHECK / 10) {
                recheck();
            }
            return;
        }
        long period = period(length);
        long sentAt = sending(length);
        long sentToken = token;
        long soonest = Math.min(period / 8, SLOWEST_RETRY / 10);
        renewAt = sentAt + Math.min(period, Math.max(soonest, (validUntil() - sentAt) / 2));
        effects.await(
                () -> ticket.extend(length, sentToken),
                possession -> renewed(possession, sentAt, length, sentToken),
                failure -> renewalFailed(failure, period, holderToken));
    }

    /** Asks whether Redis still has the lock, by an extension too short to change a lease. */
    void recheck() {
        long sentToken = token;
        if (!ended) {
            effects.await(() -> ticket.extend(SHORTEST_LEASE, sentToken), this::isStillHeld, unanswered -> {});
        }
    }

    /** This future, like those below, says only when Redis's answer has been taken in. */
    CompletableFuture<Void> extend(Duration length) {
        long sentAt = sending(length);
        long sentToken = token;
        return alter(() -> ticket.extend(length, sentToken), possession -> extended(possession, sentAt, length));
    }

    /** Admits more from now on. If Redis does not hear of it, the next renewal tells it. */
    CompletableFuture<Void> weakenTo(LockMode weaker) {
        mode = weaker;
        return amend(Duration.ZERO);
    }

    /** As {@link #weakenTo}, if that is a change, when no caller waits for it. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void weakenUnasked(LockMode weaker) {
        if (weaker != mode) {
            weakenTo(weaker);
        }
    }

    /** Makes every later grant of this key draw a larger token than this one. */
    CompletableFuture<Void> raiseTo(long least) {
        token = Math.max(token, least);
        return least <= safeToken ? CompletableFuture.completedFuture(null) : amend(Duration.ZERO);
    }

    /**
     * As {@link #raiseTo}, and gives one key of several the length of its caller's lease. A request that is needed anyway also renews it, so
     * that a slow client's renewals do not fall due while it still confirms the other keys.
     */
    CompletableFuture<Void> growTo(Lease full, long least) {
        if (lease.equals(full) && least <= safeToken) {
            return raiseTo(least);
        }
        token = Math.max(token, least);
        // Not left to the answer, since the caller may have the lock and enter it again before that comes.
        lease = Lease.renewing(full.duration());
        return amend(full.duration());
    }

    /** Takes on the caller's own lease, which is no longer than the one that it has. */
    void continueUnder(Lease asked) {
        lease = asked;
        long now = context.now();
        renewBy(asked.isRenewing() ? nextRenewal(now, asked.duration()) : nextCheck(now));
        if (asked.isRenewing()) {
            // The grant may have taken most of its lease.
            cover(asked.duration(), now);
        }
    }

    private CompletableFuture<Void> amend(Duration length) {
        long sentAt = sending(length);
        LockMode sentMode = mode;
        long sentToken = token;
        return alter(() -> ticket.amend(sentMode, sentToken, length), possession -> {
            if (isStillHeld(possession)) {
                safeToken = Math.max(safeToken, sentToken);
                if (!length.isZero()) {
                    renewed(possession, sentAt, length, sentToken);
                }
            }
        });
    }

    private CompletableFuture<Void> alter(
            Supplier<CompletableFuture<Possession>> request, Consumer<Possession> takeIn) {
        altered = true;
        CompletableFuture<Void> done = new CompletableFuture<>();
        effects.await(
                request,
                possession -> {
                    takeIn.accept(possession);
                    effects.add(() -> done.complete(null));
                },
                failure -> effects.add(() -> done.completeExceptionally(failure)));
        return done;
    }

    /** Notes a request for a lease of this length, and tells the time. */
    private long sending(Duration length) {
        long now = context.sendingNow();
        mayLastUntil = Nanos.later(mayLastUntil, now + length.toNanos());
        return now;
    }

    /** If the lock was passed on meanwhile, the renewal that announces the new token stays due. */
    private void renewed(Possession possession, long sentAt, Duration length, long sentToken) {
        extended(possession, sentAt, length);
        if (altered || token == sentToken) {
            renewAt = nextRenewal(sentAt, length);
        }
    }

    private void extended(Possession possession, long sentAt, Duration length) {
        if (isStillHeld(possession)) {
            leaseEnd = Nanos.later(leaseEnd, context.leaseEnd(sentAt, length));
        }
    }

    private boolean isStillHeld(Possession possession) {
        if (!ended && possession == Possession.NOT_HELD) {
            removed = true;
        }
        return !ended && !removed;
    }

    private void renewalFailed(Throwable cause, long period, long holderToken) {
        if (!ended) {
            LockUnavailableException failure = Unavailable.from(key.name(), cause);
            effects.add(() ->
                    context.events().publish(listener -> listener.onRenewalFailed(key.name(), holderToken, failure)));
            renewBy(context.now() + Math.min(period / 4, SLOWEST_RETRY));
        }
    }

    /** Renewals that fall due at nearly the same time go off together, and so share a write to the socket. */
    private static long nextRenewal(long sentAt, Duration length) {
        long time = sentAt + period(length);
        return time - Math.floorMod(time, Math.min(period(length) / 8, COARSEST_GRID));
    }

    private long nextCheck(long now) {
        return now + Math.max(period(lease.duration()), FASTEST_CHECK);
    }

    private static long period(Duration length) {
        return length.toNanos() / 3;
    }
}
