package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockHolder;
import io.holdfast.LockMode;
import io.holdfast.LockOptions;
import io.holdfast.LossCause;
import io.holdfast.internal.engine.Grant.Exit;
import io.holdfast.internal.engine.Grant.Watcher;
import io.holdfast.internal.util.Futures;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One holder's use of a {@link HeldLease}: its token, its owner, an {@link Entry} for each time that the owner has entered, and whether it
 * is lost. It decides when the lease is renewed, and for how long.
 */
final class LocalHold {
    private final EngineContext context;
    private final Effects effects;
    private final HeldLease lease;
    private final long since;
    private final Requester asker;
    private final List<Entry> entries = new ArrayList<>(1);

    /** It is one key of several, whose {@code CompositeGrant} speaks to the listeners. */
    private final boolean part;

    private @Nullable Thread owner;
    private boolean capped;
    private long longAt;
    private @Nullable Acquisition acquisition;

    /** The entry that was closed last, while it waits for the outcome of the release. */
    private @Nullable Entry leaving;

    private long vacantSince;

    /** What the entries that were closed or lost still ask for. */
    private @Nullable MinHold minHold;

    private @Nullable CompletableFuture<Void> lossReported;
    private volatile long token;
    private volatile long capAt;
    private volatile LostHolds.@Nullable Loss loss;

    LocalHold(
            EngineContext context,
            Effects effects,
            HeldLease lease,
            long token,
            LockRequest request,
            LockOptions options,
            Requester requester,
            long now) {
        this.context = context;
        this.effects = effects;
        this.lease = lease;
        this.token = token;
        this.since = now;
        this.asker = requester;
        this.part = request.isPart();
        // A part is nobody's until it is sealed, so the thread of a withdrawn call cannot come upon it.
        this.owner = part ? null : requester.owner;
        limit(part ? LockOptions.defaults() : options, since);
    }

    HeldLease lease() {
        return lease;
    }

    Requester asker() {
        return asker;
    }

    boolean isOwnedBy(Thread thread) {
        return thread.equals(owner);
    }

    /** Whether it has the lock: it has been neither closed nor lost. */
    boolean isCurrent() {
        return loss == null && !entries.isEmpty() && !lease.isEnded();
    }

    /** Whether every entry has been closed. */
    boolean isVacant() {
        return entries.isEmpty();
    }

    boolean isLost() {
        return loss != null;
    }

    boolean isWatched() {
        return entries.stream().anyMatch(entry -> !entry.watchers.isEmpty());
    }

    /** Completes when the callbacks of a lost hold have returned. Null if there are none. */
    @Nullable
    CompletableFuture<Void> lossReported() {
        return lossReported;
    }

    /** What observers see of it, made on demand. Null for a part that is not sealed, and for an intention on a path's ancestor. */
    @Nullable
    Acquisition acquisition() {
        if (acquisition == null && !part) {
            acquisition = new Acquisition(lease.key().name(), token, since, asker, owner != null);
        }
        return isIntention() ? null : acquisition;
    }

    LockHolder holder(long now) {
        return asker.asHolder(token, Duration.ofNanos(now - since));
    }

    /** Whether the owner's request is a re-entry. A path does not take on the limits of another that it runs beside. */
    boolean serves(LockRequest request) {
        return Modes.covers(lease.mode(), request.mode())
                && (!isIntention() || (!capped && lease.lease().equals(request.lease())));
    }

    /** The first entry. If its lease is fixed, that is the one that was granted, and it wants no more. */
    Entry enterFirst(LockRequest request, Requester requester) {
        if (!part && requester.options.minHold().isPresent()) {
            lease.continueUnder(requester.options.lease());
        }
        entries.add(new Entry(request, requester, request.lease().isRenewing() ? since : lease.validUntil()));
        return entries.get(0);
    }

    /** A re-entry. The lock lasts as long as any open entry asks, so this may lengthen it. */
    @SuppressWarnings("FutureReturnValueIgnored") // A re-entry does not wait for Redis.
    Entry enterAgain(LockRequest request, Requester requester) {
        long now = context.now();
        Entry entry = new Entry(
                request, requester, Nanos.validUntil(now, request.lease().duration()));
        entries.add(entry);
        lease.cover(entry.leaseWanted(now), now);
        if (requester.options.minHold().isPresent()) {
            lease.extend(request.lease().duration());
        }
        return entry;
    }

    @Nullable
    MinHold minHold() {
        return minHold;
    }

    void checkValidity() {
        if (Nanos.reached(context.now(), endsAt())) {
            lose(Nanos.reached(lease.validUntil(), capAt) ? LossCause.MAX_HOLD_REACHED : LossCause.LEASE_EXPIRED);
        } else if (lease.isRemoved()) {
            lose(LossCause.REMOVED);
        }
    }

    long dueAt() {
        long due = isCurrent() ? Nanos.earlier(endsAt(), Nanos.earlier(longAt, lease.dueAt())) : endsAt();
        return minHold == null ? due : Nanos.earlier(due, minHold.until());
    }

    /** The watchdog. It renews the lease, unless nobody is left who could close the hold. */
    void advance(long now) {
        if (leaving != null) {
            vacantSince = now;
        }
        if (lease.isRemoved()) {
            lose(LossCause.REMOVED);
        }
        if (minHold != null && minHold.isOver(now)) {
            minHold = null;
            lease.weakenUnasked(isCurrent() ? neededMode() : lease.mode());
        }
        if (!isCurrent() || !Nanos.reached(now, Nanos.earlier(longAt, lease.dueAt()))) {
            return;
        }
        lease.describeIfDue(asker, now);
        closeUnwantedEntries();
        Duration wanted = Duration.ZERO;
        for (Entry entry : entries) {
            LossCause gone = entry.requester.disappearance();
            if (gone != null) {
                lose(gone);
                return;
            }
            Duration own = entry.leaseWanted(now);
            wanted = own.compareTo(wanted) > 0 ? own : wanted;
        }
        if (isCurrent() && Nanos.reached(now, longAt)) {
            longAt = now + Nanos.NEVER;
            Acquisition overdue = acquisition();
            if (overdue != null) {
                effects.add(() -> overdue.reportLong(context));
            }
        }
        if (isCurrent() && Nanos.reached(now, lease.renewAt())) {
            lease.renew(wanted, token);
        }
    }

    /** Does what an Error has left undone: closes the entries whose callers have ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nobody is waiting for these.
    void closeUnwantedEntries() {
        for (int index = entries.size() - 1; index >= 0; index--) {
            Entry entry = entries.get(index);
            if (entry.closed || entry.requester.ended) {
                entry.close();
            }
        }
    }

    void lose(LossCause cause) {
        // An owner that has died enters nothing again.
        lose(cause, cause != LossCause.OWNER_DIED);
    }

    /** Ends the close of the last entry, once the lock has been passed on or its release answered. */
    void released(Possession possession) {
        Entry last = leaving;
        if (last == null) {
            return;
        }
        // A release that is slow enough finds the lease over, although the work ended in time.
        boolean removed = possession == Possession.NOT_HELD && !Nanos.reached(context.now(), lease.validUntil());
        if (removed) {
            lose(LossCause.REMOVED);
        }
        leaving = null;
        effects.add(() -> {
            if (!removed && !part) {
                Duration held = Duration.ofNanos(vacantSince - since);
                context.events().publish(listener -> listener.onReleased(last.name(), token, held));
            }
            last.exit.complete(removed ? new Exit(LossCause.REMOVED) : Exit.CLEAN);
        });
    }

    private void lose(LossCause cause, boolean barsReentry) {
        if (loss == null) {
            List<Requester> open =
                    entries.stream().map(entry -> entry.requester).toList();
            LostHolds.Loss lost = new LostHolds.Loss(token, cause, open);
            loss = lost;
            entries.forEach(entry -> minHold = MinHold.join(minHold, entry.requester, entry.mode));
            if (owner != null && !open.isEmpty() && barsReentry) {
                context.lostHolds().remember(owner, lease.key(), lost);
            }
            report(cause);
        }
        // After these two the holder's work may well be going on, so the lock stays in Redis, unrenewed, until it is
        // closed or runs out.
        if (cause != LossCause.CLIENT_CLOSED && cause != LossCause.HANDLE_DROPPED) {
            lease.end();
        }
    }

    private void report(LossCause cause) {
        List<Watcher> watchers = Stream.concat(entries.stream(), Stream.ofNullable(leaving))
                .flatMap(entry -> entry.watchers.stream())
                .toList();
        if (!watchers.isEmpty()) {
            CompletableFuture<Void> reported = new CompletableFuture<>();
            lossReported = reported;
            effects.add(() -> Futures.always(Watcher.tellAll(watchers, cause), () -> reported.complete(null)));
        }
        if (!part) {
            Lease terms = lease.lease();
            effects.add(() -> context.events().publishLoss(lease.key().name(), token, terms, cause));
        }
    }

    private long endsAt() {
        return Nanos.earlier(capAt, lease.validUntil());
    }

    private boolean isIntention() {
        return Modes.isIntention(lease.mode());
    }

    private void limit(LockOptions options, long now) {
        capped = options.maxHold().isPresent();
        capAt = now + Nanos.of(options.maxHold().orElse(Nanos.FOREVER));
        longAt = now + Nanos.of(options.longHoldThreshold().orElse(Nanos.FOREVER));
    }

    private LockMode neededMode() {
        LockMode needed = minHold == null ? LockMode.INTENT_SHARED : minHold.mode();
        for (int index = 0; index < entries.size() && needed != lease.mode(); index++) {
            needed = Modes.covering(needed, entries.get(index).mode);
        }
        return needed;
    }

    /** Keeps no more than is still needed: that is a downgrade, or a parent that is closed before its child. */
    private void weakenAfter(Entry closed) {
        LockMode needed = neededMode();
        if (needed == lease.mode()) {
            closed.exit.complete(Exit.CLEAN);
            return;
        }
        Futures.always(lease.weakenTo(needed), () -> {
            // As at a release, only a removal says anything about the work that has ended.
            boolean removed = closed.knownLoss() == LossCause.REMOVED;
            if (removed) {
                Futures.always(Watcher.tellAll(closed.watchers, LossCause.REMOVED), () -> {});
            }
            closed.exit.complete(removed ? new Exit(LossCause.REMOVED) : Exit.CLEAN);
        });
    }

    /** One entry into the hold, in the hold's mode or one that this covers. Its getters are safe to call without the monitor. */
    final class Entry {
        final LockMode mode;
        private final Requester requester;

        /** It has the loss to report, if any. Nothing depends on it before {@link #close} has returned it. */
        private final CompletableFuture<Exit> exit = new CompletableFuture<>();

        private List<Watcher> watchers = List.of();

        /** What this entry asks of the lock's lease, and if that is fixed, until when the lock must stay valid. */
        private Lease wanted;

        private long wantedUntil;
        private volatile boolean closed;

        private Entry(LockRequest request, Requester requester, long wantedUntil) {
            this.mode = request.mode();
            this.requester = requester;
            this.wanted = request.isPart() ? request.lease() : requester.options.lease();
            this.wantedUntil = wantedUntil;
        }

        HeldLease lease() {
            return lease;
        }

        String name() {
            return lease.key().name();
        }

        long token() {
            return token;
        }

        long endsAt() {
            return LocalHold.this.endsAt();
        }

        boolean isClosed() {
            return closed;
        }

        @Nullable
        LossCause knownLoss() {
            LostHolds.Loss lost = loss;
            return lost == null ? null : lost.cause();
        }

        /** Starts a request about the lease, unless this entry no longer has the lock. */
        CompletableFuture<Void> whileHeld(Function<HeldLease, CompletableFuture<Void>> request) {
            return !closed && isCurrent() ? request.apply(lease) : CompletableFuture.completedFuture(null);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The lock is gone, so nothing waits for a late watcher.
        void watch(Watcher watcher) {
            LossCause known = knownLoss();
            if (!closed && known != null) {
                effects.add(() -> watcher.lost(known));
            } else if (!closed) {
                watchers = watchers.isEmpty() ? new ArrayList<>(1) : watchers;
                watchers.add(watcher);
            }
        }

        /** Closing the last entry leaves the hold vacant, and the state machine then passes the lock on or releases it. */
        CompletableFuture<Exit> close() {
            closed = true;
            int index = entries.lastIndexOf(this);
            if (index < 0) {
                return exit;
            }
            minHold = MinHold.join(minHold, requester, mode);
            entries.remove(index);
            LostHolds.Loss lost = loss;
            if (lost != null && owner != null && entries.isEmpty()) {
                context.lostHolds().forget(owner, lease.key(), lost);
            }
            if (lost != null || lease.isEnded()) {
                exit.complete(new Exit(knownLoss()));
            } else if (entries.isEmpty()) {
                leaving = this;
            } else {
                weakenAfter(this);
            }
            return exit;
        }

        /** Another key of the same call is lost. The hold is then lost too, unless its thread has other uses for it. */
        @SuppressWarnings("FutureReturnValueIgnored") // The caller has its loss already.
        void forfeit(LossCause cause) {
            if (!closed && isCurrent() && entries.size() > 1) {
                close();
            } else if (!closed && isCurrent()) {
                // An intention that merely follows a lost path need not bar its thread from the other paths.
                lose(cause, cause != LossCause.OWNER_DIED && !isIntention());
            }
        }

        /** Gives a part its caller's owner and options, and the token of the whole. An intention takes on no limit. */
        void seal(LockOptions options, Acquisition whole) {
            want(options.lease(), lease.validUntil());
            owner = requester.owner;
            token = whole.token();
            acquisition = whole;
            if (isCurrent() && !isIntention()) {
                limit(options, context.now());
                lease.continueUnder(options.lease());
            }
        }

        /** Gives this lease, from now, to a part that was renewed under another while its call waited. */
        void keepFor(Lease asked) {
            want(asked, Nanos.validUntil(context.now(), asked.duration()));
        }

        /** An intention is renewed whatever the lease, and ends with the last path below it. */
        private void want(Lease asked, long until) {
            wanted = isIntention() ? Lease.renewing(asked.duration()) : asked;
            wantedUntil = until;
        }

        /** The lease for which the lock must be extended now, for this entry's sake. Zero if none. */
        private Duration leaseWanted(long now) {
            return wanted.isRenewing() ? wanted.duration() : lease.lengthToReach(wantedUntil, wanted.duration(), now);
        }
    }
}
