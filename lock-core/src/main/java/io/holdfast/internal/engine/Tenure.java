package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockUnavailableException;
import io.holdfast.LossCause;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.Possession;
import io.holdfast.spi.Ticket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A ticket that holds the lock: how long it is valid, its watchdog, and its passing. Guarded by its line. */
final class Tenure {
    private static final int MAX_PASSES = 16;
    private static final long MAX_PASSING = 10 * Nanos.MILLISECOND;
    private static final long ANNOUNCE_WITHIN = 50 * Nanos.MILLISECOND;
    private static final long COARSEST_GRID = 50 * Nanos.MILLISECOND;
    private static final long SLOWEST_RETRY = 1000 * Nanos.MILLISECOND;

    private final Line line;
    private final Ticket ticket;
    private final Lease lease;
    private final long period;
    private final long grantedAt;
    private final long lastToken;
    private final Reminder watchdog;
    private volatile long validUntil;
    private long renewAt;
    private long nextToken;
    private boolean extendedByHand;
    private @Nullable Hold hold;

    Tenure(Line line, Ticket ticket, Lease lease, Attempt.Granted grant, long askedAt) {
        this.line = line;
        this.ticket = ticket;
        this.lease = lease;
        this.period = lease.duration().toNanos() / 3;
        this.grantedAt = line.context().now();
        this.nextToken = grant.token();
        this.lastToken = grant.token() + Math.min(grant.spareTokens(), MAX_PASSES);
        this.watchdog = new Reminder(line, this::watch);
        this.validUntil = Nanos.validUntil(askedAt, grant.ttl());
        this.renewAt = onGrid(askedAt + period);
    }

    Ticket ticket() {
        return ticket;
    }

    Lease lease() {
        return lease;
    }

    /** Safe to read without the monitor. */
    long validUntil() {
        return validUntil;
    }

    /** Null once the tenure has ended. */
    @Nullable
    Hold hold() {
        return hold;
    }

    /** Gives the lock to a waiter, under the next token. */
    void admit(Waiter waiter) {
        long now = line.context().now();
        if (hold != null) {
            // Redis learns the passed token from a renewal, so that inspect shows a stuck holder's own.
            renewAt = Nanos.earlier(renewAt, now + ANNOUNCE_WITHIN);
        }
        Hold admitted = new Hold(line, this, waiter, nextToken++, now);
        hold = admitted;
        setWatchdog(admitted);
        waiter.grant(admitted.enter());
    }

    /** The limits give other clients their turn. A lease extended by hand is not what the next waiter asked for. */
    boolean canPassTo(Waiter next) {
        long now = line.context().now();
        return lease.isRenewing()
                && lease.equals(next.options().lease())
                && !extendedByHand
                && nextToken <= lastToken
                && now - grantedAt < MAX_PASSING
                && validUntil - now > Math.min(period, SLOWEST_RETRY / 2);
    }

    void end() {
        hold = null;
        watchdog.cancel();
    }

    /** Ends the tenure if its time is up. Everything that relies on validity calls this first, so none can return. */
    void expireIfDue() {
        if (hold == null) {
            return;
        }
        long now = line.context().now();
        if (Nanos.reached(now, hold.endsAt())) {
            boolean capped = Nanos.reached(validUntil, hold.capAt());
            line.lose(this, capped ? LossCause.MAX_HOLD_REACHED : LossCause.LEASE_EXPIRED);
        }
    }

    /** The future says only when Redis's answer has been taken in. */
    CompletableFuture<Void> extendByHand(Duration length, long token) {
        extendedByHand = true;
        CompletableFuture<Void> done = new CompletableFuture<>();
        long sentAt = line.context().now();
        line.afterwards(() -> Futures.then(
                Futures.calling(() -> ticket.extend(length, token)),
                possession -> {
                    line.update(() -> extended(possession, sentAt, length));
                    done.complete(null);
                },
                done::completeExceptionally));
        return done;
    }

    /** The next renewal does not wait for this one, which may hang on a dead connection for longer than is left. */
    void renew() {
        if (hold == null) {
            return;
        }
        long sentAt = line.context().now();
        long token = hold.token();
        long soonest = Math.min(period / 8, SLOWEST_RETRY / 10);
        renewAt = sentAt + Math.min(period, Math.max(soonest, (validUntil - sentAt) / 2));
        setWatchdog(hold);
        line.afterwards(() -> Futures.then(
                Futures.calling(() -> ticket.extend(lease.duration(), token)),
                possession -> line.update(() -> renewed(possession, sentAt, token)),
                failure -> line.update(() -> renewalFailed(Unavailable.from(line.name(), failure)))));
    }

    private void watch() {
        expireIfDue();
        if (hold == null) {
            return;
        }
        if (hold.isAbandoned()) {
            line.lose(this, LossCause.OWNER_DIED);
        } else if (lease.isRenewing() && Nanos.reached(line.context().now(), renewAt)) {
            renew();
        } else {
            setWatchdog(hold);
        }
    }

    private void renewed(Possession possession, long sentAt, long token) {
        extended(possession, sentAt, lease.duration());
        if (hold != null && hold.token() == token) {
            renewAt = onGrid(sentAt + period);
            setWatchdog(hold);
        }
    }

    private void extended(Possession possession, long sentAt, Duration length) {
        expireIfDue();
        if (hold == null) {
            return;
        }
        if (possession == Possession.HELD) {
            validUntil = Nanos.later(validUntil, Nanos.validUntil(sentAt, length));
        } else {
            line.lose(this, LossCause.REMOVED);
        }
    }

    private void renewalFailed(LockUnavailableException failure) {
        if (hold == null) {
            return;
        }
        long token = hold.token();
        line.publish(listener -> listener.onRenewalFailed(line.name(), token, failure));
        renewAt = Nanos.earlier(renewAt, line.context().now() + Math.min(period / 4, SLOWEST_RETRY));
        setWatchdog(hold);
    }

    private void setWatchdog(Hold current) {
        watchdog.noLaterThan(lease.isRenewing() ? Nanos.earlier(renewAt, current.endsAt()) : current.endsAt());
    }

    /** Renewals that fall due at nearly the same time go off together, and so share a write to the socket. */
    private long onGrid(long time) {
        return time - Math.floorMod(time, Math.min(period / 8, COARSEST_GRID));
    }
}
