package io.holdfast.internal.protocol;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.LockInfo;
import io.holdfast.LockMode;
import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.util.Futures;
import io.holdfast.spi.CallMode;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client's copy of the entry that one owner holds on one master, from which the entry is written back if the master
 * loses it. No future is completed and no listener is called while the monitor is held.
 */
final class HeldEntry {
    /**
     * How long a write-back is repeated against a conflicting entry. That outlasts an offer and an external lock's
     * lease, so a dead client's entry expires first.
     */
    private static final long LONGEST_CONFLICT_NANOS = TimeUnit.SECONDS.toNanos(3);

    private static final String NO_EPOCH = "";
    private static final CompletableFuture<Boolean> DONE = CompletableFuture.completedFuture(true);

    private final Master master;
    private final Recovery recovery;
    private final LockSpec spec;
    private final String owner;
    private final OwnerListener listener;
    private final HolderDescription description;

    /** Null unless the entry is held. */
    @GuardedBy("this")
    private @Nullable EpochWatch watch;
    /** The epoch in which the master is known to have had the entry. */
    @GuardedBy("this")
    private String storedIn = NO_EPOCH;

    @GuardedBy("this")
    private LockMode mode;

    @GuardedBy("this")
    private long token;

    @GuardedBy("this")
    private long lastToken;

    @GuardedBy("this")
    private long grantedAt = System.nanoTime();

    @GuardedBy("this")
    private long confirmedUntil = grantedAt;
    /**
     * The end of the longest lease that was asked for. A write-back lasts until then, because a renewal that is still
     * unanswered may yet be confirmed.
     */
    @GuardedBy("this")
    private long requestedUntil = confirmedUntil;

    /** The end of a minimum hold whose holder has left. A write-back then lasts no longer. */
    @GuardedBy("this")
    private @Nullable Long expiresAt;

    @GuardedBy("this")
    private @Nullable Conflict conflict;
    /** Completes with whether the entry is back, for requests that found it missing. */
    @GuardedBy("this")
    private @Nullable CompletableFuture<Boolean> writtenBack;

    @GuardedBy("this")
    private int writeBacksUnderWay;

    @GuardedBy("this")
    private boolean writeBackInDoubt;
    /**
     * The entry was not written back in time. A rival may have held the lock since, so it stays lost even if the master
     * shows it again.
     */
    @GuardedBy("this")
    private boolean lost;

    @GuardedBy("this")
    private boolean released;

    @GuardedBy("this")
    private long releasedAt;

    @GuardedBy("this")
    private @Nullable EpochWatch releasedFrom;

    private record Conflict(String epochId, long since) {}

    HeldEntry(Master master, LockSpec spec, String owner, OwnerListener listener) {
        this.master = master;
        this.recovery = master.recovery();
        this.spec = spec;
        this.owner = owner;
        this.listener = listener;
        this.description = new HolderDescription(master, spec.keys(), owner);
        this.mode = spec.request().mode();
    }

    int slot() {
        return spec.keys().slot();
    }

    /** Notes a grant. False if its epoch has ended meanwhile, so that it must not count. */
    synchronized boolean granted(EpochWatch from, Epoch epoch, long grantedToken, long sentAt, Duration ttl) {
        if (released) {
            return false;
        }
        forget();
        lost = false;
        storedIn = epoch.id();
        grantedAt = sentAt;
        token = grantedToken;
        lastToken = grantedToken + spec.spareTokens();
        lastsUntil(sentAt + ttl.toNanos());
        watch = from;
        from.writeBacks().add(this);
        from.keepWatching();
        if (!from.isCurrent(epoch)) {
            forget();
        }
        return watch != null;
    }

    /** Notes what an extension is about to ask for. */
    synchronized void extending(LockMode newMode, long newToken, Duration lease) {
        mode = newMode;
        token = Math.max(token, newToken);
        lastToken = Math.max(lastToken, token);
        requestedUntil = later(requestedUntil, System.nanoTime() + lease.toNanos());
    }

    synchronized void expiring(Duration rest) {
        expiresAt = System.nanoTime() + rest.toNanos();
    }

    /** Notes a confirmed extension. Under Redlock that can be the first news of an entry. */
    synchronized void extended(long storedToken, long sentAt, Duration lease) {
        lastsUntil(sentAt + lease.toNanos());
        if (watch == null && !released && !lost) {
            lastToken = Math.max(lastToken, Math.max(token, storedToken) + spec.spareTokens());
            storedIn = NO_EPOCH;
            moveTo(recovery.watchOf(spec.keys()));
        }
    }

    HolderDescription description() {
        return description;
    }

    /** Under Redlock, the owner still holds a majority and has taken the lock here again. */
    synchronized void toppedUp() {
        lost = false;
    }

    /** Stops writing the entry back, as when the owner asks for the lock again. */
    synchronized void forget() {
        if (watch != null) {
            watch.writeBacks().remove(this);
            watch = null;
        }
    }

    /** Ends all write-backs. Answers whether one may still reach the master, so that the release needs a tombstone. */
    boolean releasing() {
        boolean mayBeWrittenBack;
        synchronized (this) {
            if (watch != null) {
                releasedFrom = watch;
                watch.releases().add(spec.keys().key(), owner, requestedUntil);
                forget();
            }
            releasedAt = released ? releasedAt : System.nanoTime();
            released = true;
            mayBeWrittenBack = writeBacksUnderWay > 0 || writeBackInDoubt;
        }
        completeWrittenBack(false);
        return mayBeWrittenBack;
    }

    /** Whether the owner had the lock up to its release, given whether the release found its entry. */
    CompletableFuture<Boolean> wasHeld(boolean found, boolean mayHaveRunBefore, long deadline) {
        if (found || !mayHaveRunBefore) {
            return wasHeld(found, deadline);
        }
        // The entry may be missing because an earlier copy of this release removed it. That is ruled out only if a
        // rival has held the lock since before the release was first sent.
        return master.inspect(spec.keys().key())
                .handle((holder, unknown) ->
                        unknown == null && holder.filter(this::overlapped).isPresent())
                .thenCompose(rival -> rival ? CompletableFuture.completedFuture(false) : wasHeld(true, deadline));
    }

    private synchronized boolean overlapped(LockInfo holder) {
        return (mode == LockMode.EXCLUSIVE || holder.mode() == LockMode.EXCLUSIVE)
                && holder.age().toNanos() > System.nanoTime() - releasedAt;
    }

    private CompletableFuture<Boolean> wasHeld(boolean found, long deadline) {
        EpochWatch from;
        String heldIn;
        synchronized (this) {
            from = releasedFrom;
            heldIn = storedIn;
            if (lost || found || from == null || System.nanoTime() - confirmedUntil > 0) {
                return CompletableFuture.completedFuture(found && !lost);
            }
        }
        // If the entry was lost with the master's data and the new epoch is still closed, nobody else can have had the
        // lock.
        return from.refresh(deadline)
                .handle((epoch, unknown) -> unknown != null || (!epoch.id().equals(heldIn) && !epoch.isOpen()));
    }

    /**
     * Makes a request that answers with the stored token, or empty if the entry is missing. If it is missing because the
     * master has lost data, the request is made again once the entry is back.
     */
    CompletableFuture<OptionalLong> retryAfterWriteBack(
            Supplier<CompletableFuture<OptionalLong>> request, long deadline) {
        if (isLost()) {
            return CompletableFuture.completedFuture(OptionalLong.empty());
        }
        String heldIn = heldIn();
        return request.get().thenCompose(stored -> {
            if (stored.isPresent() || heldIn == null) {
                return CompletableFuture.completedFuture(isLost() ? OptionalLong.empty() : stored);
            }
            return awaitWriteBack(heldIn, deadline)
                    .thenCompose(back ->
                            back ? retryAfterWriteBack(request, deadline) : CompletableFuture.completedFuture(stored));
        });
    }

    /** Stores the entry in the current epoch, if need be. Answers false if that has to be tried again. */
    CompletableFuture<Boolean> writeBack() {
        EpochWatch at;
        Epoch epoch;
        ScriptCall call;
        synchronized (this) {
            at = watch;
            followSlot();
            epoch = at == null ? null : at.current();
            if (at == null || epoch == null || at != watch || epoch.id().equals(storedIn)) {
                return DONE;
            }
            call = System.nanoTime() - confirmedUntil > 0 ? null : writeBackCall(at, epoch);
            writeBacksUnderWay += call == null ? 0 : 1;
        }
        if (call == null) {
            markLost();
            return DONE;
        }
        CompletableFuture<Boolean> answered =
                master.run(call, this::writeBackFailed, reply -> handleWriteBackReply(at, epoch, reply));
        Futures.always(answered, this::writeBackEnded);
        return answered;
    }

    /** Moves to the watch of the master that has the lock's slot now. */
    synchronized void followSlot() {
        EpochWatch home = watch == null ? null : recovery.watchOf(spec.keys());
        if (home != watch) {
            moveTo(home);
        }
    }

    @GuardedBy("this")
    private void moveTo(@Nullable EpochWatch home) {
        forget();
        watch = home;
        if (home != null) {
            home.writeBacks().addUnstored(this);
            home.keepWatching();
        }
    }

    @GuardedBy("this")
    private ScriptCall writeBackCall(EpochWatch at, Epoch epoch) {
        long now = System.nanoTime();
        long left = expiresAt == null ? requestedUntil - now : Math.max(0, expiresAt - now);
        List<byte[]> arguments = Master.arguments(
                Scripts.RECLAIM,
                Bytes.of(owner),
                Bytes.of(TimeUnit.NANOSECONDS.toMillis(left) + 1),
                Bytes.of(token),
                Bytes.of(spec.modeName(mode)),
                Bytes.of(lastToken),
                description.text(),
                Bytes.of(TimeUnit.NANOSECONDS.toMicros(now - grantedAt)),
                Bytes.of(epoch.isOpen() ? 0 : 1));
        List<byte[]> keys = spec.keys().withTombstone(Bytes.of(owner), false);
        long deadline = now + 2 * at.urgentTimeoutNanos();
        return master.call(Scripts.RECLAIM, spec.keys(), keys, arguments, 0, deadline, CallMode.NON_BLOCKING)
                .followedBy(at.record().readBack(false))
                .asUrgent();
    }

    private boolean handleWriteBackReply(EpochWatch at, Epoch epoch, ScriptReply reply) {
        String answer = reply.text();
        boolean inEpoch = at.record().confirms(epoch, reply);
        boolean tooLate = !answer.equals("held") && at.record().wasOpen(reply);
        if (tooLate
                || (inEpoch && (answer.equals("gone") || (answer.equals("contested") && conflictTimedOut(epoch))))) {
            markLost();
            return true;
        }
        if (!inEpoch || answer.equals("contested")) {
            return false;
        }
        synchronized (this) {
            if (watch != at) {
                return true;
            }
            storedIn = epoch.id();
        }
        at.writeBacks().countStored(answer.equals("restored"));
        completeWrittenBack(true);
        description.sendIfDue(false);
        return true;
    }

    /**
     * The client keeps the epoch closed during a conflict, so the holder is told of its loss before anybody else can
     * enter.
     */
    private synchronized boolean conflictTimedOut(Epoch epoch) {
        long now = System.nanoTime();
        if (conflict == null || !conflict.epochId().equals(epoch.id())) {
            conflict = new Conflict(epoch.id(), now);
        }
        return now - conflict.since() >= LONGEST_CONFLICT_NANOS;
    }

    private void markLost() {
        synchronized (this) {
            if (watch == null) {
                return;
            }
            lost = true;
            forget();
        }
        completeWrittenBack(false);
        listener.mayBeLost();
    }

    /**
     * Answers whether an entry that a request found missing is back. If the epoch is unchanged, somebody removed it,
     * and it is not written back.
     */
    private CompletableFuture<Boolean> awaitWriteBack(String heldIn, long deadline) {
        EpochWatch at;
        synchronized (this) {
            followSlot();
            at = watch;
        }
        if (at == null) {
            return CompletableFuture.completedFuture(false);
        }
        CompletableFuture<Boolean> back = recovery.until(deadline, () -> MasterFailure.recovering(master.address()));
        Futures.then(
                at.refresh().thenCompose(epoch -> outcomeIn(epoch, heldIn)),
                back::complete,
                back::completeExceptionally);
        return back;
    }

    private synchronized CompletableFuture<Boolean> outcomeIn(Epoch epoch, String heldIn) {
        if (storedIn.equals(heldIn) && epoch.id().equals(heldIn)) {
            forget();
        }
        if (watch == null || !storedIn.equals(heldIn)) {
            return CompletableFuture.completedFuture(watch != null);
        }
        writtenBack = Objects.requireNonNullElseGet(writtenBack, CompletableFuture::new);
        return writtenBack;
    }

    private void completeWrittenBack(boolean back) {
        CompletableFuture<Boolean> awaited;
        synchronized (this) {
            awaited = writtenBack;
            writtenBack = null;
        }
        if (awaited != null) {
            awaited.complete(back);
        }
    }

    private synchronized @Nullable String heldIn() {
        return watch == null ? null : storedIn;
    }

    private synchronized boolean isLost() {
        return lost;
    }

    private synchronized void writeBackFailed(NodeException failure) {
        writeBackInDoubt |= failure.leavesDoubt();
    }

    private synchronized void writeBackEnded() {
        writeBacksUnderWay--;
    }

    @GuardedBy("this")
    private void lastsUntil(long end) {
        confirmedUntil = later(confirmedUntil, end);
        requestedUntil = later(requestedUntil, end);
    }

    private static long later(long one, long other) {
        return one - other > 0 ? one : other;
    }
}
