package io.holdfast.internal.protocol;

import io.holdfast.LockHolder;
import io.holdfast.LockMode;
import io.holdfast.internal.node.ExternalLock;
import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.ReadBack;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.protocol.AcquireRequest.Intent;
import io.holdfast.internal.protocol.ReleaseScript.Release;
import io.holdfast.internal.util.Futures;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One owner id on one master. It knows what its requests can have left there, so that its release undoes exactly that.
 * The caller starts each request when the one before has settled; only plain extensions may overlap.
 */
public final class LockOwner {
    private static final String HELD = "held";
    private static final String WEAKENED = "weakened";

    /** No extension shortens a lease, so the shortest serves to leave one alone. */
    private static final Duration NO_LONGER = Duration.ofMillis(10);

    private final Master master;
    private final LockSpec spec;
    private final byte[] ownerBytes;
    private final ExternalLock.@Nullable Owner external;
    private final QueuePlace place;
    private final HeldEntry entry;

    private volatile @Nullable SentRequest lastRequest;

    /** The master has, or may come to have, this owner in the lock or its queue. */
    private volatile boolean present;

    /** A script failed, perhaps halfway. */
    private volatile boolean scriptFailed;

    /** A request that grants may still be on its way. */
    private volatile boolean askInDoubt;

    /** An ask has been sent, and its answer not yet taken in. Only after an Error in the client does a release come meanwhile. */
    private volatile boolean asking;

    private volatile boolean releasing;

    /** A release may have run unseen, so that finding the lock gone proves nothing. */
    private volatile boolean releaseInDoubt;

    /** A release has found the lock, and removed it. */
    private volatile boolean removed;

    private volatile boolean granted;

    /** Every extension carries it, which makes up for an amendment that was lost. */
    private volatile LockMode mode;

    /** The master is known to have this owner in a mode that is not exclusive. */
    private volatile boolean sharing;

    /** A tombstone must outlast any grant that a late request can make. */
    private volatile long longestGrantMillis;

    /** Starts a new owner id. Does no I/O. */
    public LockOwner(Master master, LockSpec spec, OwnerListener listener) {
        String owner = master.newOwner(spec.keys());
        ExternalLock externalLock = master.externalLock();
        this.master = master;
        this.spec = spec;
        this.ownerBytes = Bytes.of(owner);
        // The library's lock admits one holder, so a permit is taken by the script alone.
        this.external = externalLock == null || spec.request().mode() == LockMode.PERMIT
                ? null
                : externalLock.newOwner(spec.keys().key().rootText());
        this.place = new QueuePlace(master, spec, owner, listener);
        this.entry = new HeldEntry(master, spec, owner, listener);
        this.mode = spec.request().mode();
        this.sharing = mode != LockMode.EXCLUSIVE;
        this.longestGrantMillis = spec.lease().duration().toMillis();
    }

    /** Whether the last answer was a grant. */
    public boolean isGranted() {
        return granted;
    }

    /** Asks for the lock, once the master's epoch is known to be open. */
    public CompletableFuture<AcquireResult> ask(AcquireRequest request) {
        if (request.intent() == Intent.TRY && place.takeStandingRefusal()) {
            return CompletableFuture.completedFuture(AcquireResult.busy(place.knownHolder()));
        }
        if (external == null || granted || request.intent() == Intent.STAND_BY) {
            return askMaster(request);
        }
        if (request.intent() == Intent.QUEUE && place.expectsRefusal()) {
            // A poll needs no try through the library. If the lock is free after all, the answer says so.
            return askMaster(request.standBy());
        }
        EpochWatch watch = master.recovery().watchOf(spec.keys());
        Duration lag = Objects.requireNonNull(master.externalLock()).failoverLag();
        return watch != null && watch.wasReplacedWithin(lag)
                ? askMaster(request)
                : askThrough(external, request, watch);
    }

    /** The owner has the lock, or wants it no longer. */
    public void stopWaiting() {
        place.leave();
    }

    /** Makes an extension, and makes it again if the master had lost the entry and has been given it back. */
    public CompletableFuture<OptionalLong> retryAfterWriteBack(
            Supplier<CompletableFuture<OptionalLong>> extension, long deadline) {
        return entry.retryAfterWriteBack(extension, deadline);
    }

    /** The token that the master had stored, or empty if this owner does not hold the lock. */
    public CompletableFuture<OptionalLong> extend(Duration lease, long token, long deadline) {
        entry.description().sendIfDue(!sharing);
        boolean alone = !sharing;
        long sentAt = System.nanoTime();
        ScriptCall call = extendCall(spec.keys().held(alone), extension(lease, token), deadline);
        return master.run(call, failure -> {}, reply -> reply).thenCompose(reply -> {
            if (alone && reply.text().equals(WEAKENED)) {
                sharing = true;
                return extend(lease, token, deadline);
            }
            if (alone && mode != LockMode.EXCLUSIVE && reply.text().startsWith(HELD)) {
                // An amendment has not got through, and the next renewal will show whether this one did.
                Futures.always(confirm(NO_LONGER, token, token, deadline), () -> {});
            }
            return CompletableFuture.completedFuture(storedToken(reply, sentAt, lease));
        });
    }

    /** See {@link io.holdfast.spi.Ticket#describe}. Write-backs and top-ups carry it from now on. */
    public void describe(String thread, @Nullable String traceId) {
        entry.description().change(HolderText.ofThisProcess(thread, traceId), !sharing);
    }

    /** As {@link #extend}, and raises the master's counter to {@code lastToken}. */
    public CompletableFuture<OptionalLong> confirm(Duration lease, long token, long lastToken, long deadline) {
        List<byte[]> arguments = extension(lease, token);
        arguments.add(Bytes.of(lastToken));
        long sentAt = System.nanoTime();
        return master.run(
                extendCall(spec.keys().basic(), arguments, deadline),
                failure -> {},
                reply -> storedToken(reply, sentAt, lease));
    }

    /** As {@link #confirm}, in a mode that admits no less. */
    public CompletableFuture<OptionalLong> amend(LockMode weaker, long token, Duration lease, long deadline) {
        mode = weaker;
        return confirm(lease.isZero() ? NO_LONGER : lease, token, token, deadline);
    }

    /** Sets the lock's end, which may shorten its lease. Answers as {@link #extend} does, but with the given token. */
    public CompletableFuture<OptionalLong> expireAfter(Duration rest, long token, long deadline) {
        entry.expiring(rest);
        List<byte[]> keys = spec.keys().held(mode == LockMode.EXCLUSIVE);
        List<byte[]> arguments = Master.arguments(Scripts.EXPIRE, ownerBytes, Bytes.of(rest.toMillis()));
        ScriptCall call = master.call(Scripts.EXPIRE, spec.keys(), keys, arguments, 0, deadline, CallMode.NON_BLOCKING);
        return master.run(
                call,
                failure -> {},
                reply -> reply.text().equals(HELD) ? OptionalLong.of(token) : OptionalLong.empty());
    }

    /** As {@link #confirm}, and takes the lock if it is free. Only for an owner that holds a majority. */
    public CompletableFuture<Boolean> topUp(Duration lease, long token, long lastToken, long deadline) {
        EpochWatch watch = master.recovery().watchOf(spec.keys());
        if (watch != null && watch.openEpoch() == null) {
            Futures.always(watch.refresh(), () -> {});
            return CompletableFuture.completedFuture(false);
        }
        long sentAt = System.nanoTime();
        longestGrantMillis = Math.max(longestGrantMillis, lease.toMillis());
        List<byte[]> arguments = extension(lease, token);
        arguments.add(Bytes.of(lastToken));
        arguments.add(entry.description().text());
        arguments.add(Bytes.of(master.options().maxLease().toMillis()));
        ScriptCall call = extendCall(
                        spec.keys().withTombstone(ownerBytes, master.options().restartCheck()), arguments, deadline)
                .followedBy(master.options().restartCheck() ? ReadBack.SAME_RUN : null);
        return master.run(call, this::askFailed, reply -> {
            boolean held = reply.text().startsWith(HELD);
            if (held) {
                present = true;
                entry.toppedUp();
                entry.extended(tokenIn(reply), sentAt, lease);
            }
            return held;
        });
    }

    /** Safe to repeat. Needs no I/O if nothing can have been left. */
    public CompletableFuture<Possession> release(CallMode callMode) {
        byte[] groupLease = place.groupLeaseAtRelease();
        beginRelease();
        return sendRelease(groupLease, callMode);
    }

    private CompletableFuture<Possession> sendRelease(byte[] groupLease, CallMode callMode) {
        boolean needed = present;
        if (!needed && !scriptFailed) {
            return CompletableFuture.completedFuture(removed ? Possession.HELD : Possession.NOT_HELD);
        }
        scriptFailed = false;
        long tombstoneMillis = askInDoubt ? longestGrantMillis : 0;
        Release release =
                new Release(ownerBytes, lastRequest, tombstoneMillis, groupLease, !place.hasWaited(), external);
        ScriptCall call = ReleaseScript.call(master, spec, release, callMode);
        CompletableFuture<Possession> released = master.run(call, this::releaseFailed, ScriptReply::text)
                .thenCompose(text -> released(text, call.deadlineNanos()));
        // A server that refused the ask, as for a wrong password, refuses this too, and has nothing to give back.
        return needed ? released : released.exceptionally(failure -> Possession.NOT_HELD);
    }

    /** Releases this owner and asks for the next, in one script where that is all there is to do. */
    public Relay relay(LockOwner next, AcquireRequest request) {
        beginRelease();
        SentRequest sent = SentRequest.ifOpen(master, next.spec, request);
        boolean needsOwnRelease = master.sharesKeysWithRedisson(spec) && request.intent() != Intent.STAND_BY;
        if (askInDoubt || needsOwnRelease || !present || sent == null) {
            CompletableFuture<Possession> released = sendRelease(Bytes.NONE, CallMode.NON_BLOCKING);
            AcquireRequest later = request.nonBlocking();
            return new Relay(released, released.thenCompose(possession -> next.ask(later)));
        }
        CompletableFuture<ScriptReply> reply = master.run(
                next.prepare(sent, ownerBytes),
                failure -> {
                    releaseFailed(failure);
                    next.askFailed(failure);
                },
                both -> both);
        CompletableFuture<Possession> released = reply.thenCompose(both -> released(both.text(), request.deadline()));
        return new Relay(released, reply.thenCompose(both -> sent.unlessOutdated(master, next.relayed(sent, both))));
    }

    /** The two answers of {@link #relay}. */
    public record Relay(CompletableFuture<Possession> released, CompletableFuture<AcquireResult> answered) {}

    /** When the last request for the lock left, or now if there was none. */
    long lastSentAt() {
        SentRequest sent = lastRequest;
        return sent == null ? System.nanoTime() : sent.at();
    }

    /**
     * Takes an offer as a grant, to be written back from now on, unless it needs another request. The engine may still
     * ask again, if too little of the offer is left. A request is needed for replica acks or a backup. It is also needed
     * to learn the offer's epoch, unless the subscription is older than the last request and on the same server.
     */
    boolean acceptOffer(int requestNumber, long token) {
        SentRequest sent = lastRequest;
        Recovery recovery = master.recovery();
        if (sent == null
                || sent.request().number() != requestNumber
                || master.replicaAcks() != 0
                || recovery.keepsBackups()) {
            return false;
        }
        boolean fromSameServer =
                !master.isCluster() && sent.subscription() == master.channel().subscriptionNumber();
        return !recovery.isEnabled() || (fromSameServer && sent.isFresh() && sent.keep(entry, token, spec.offerTime()));
    }

    /** Takes the key through another library first. Its field stands for no hold, so a short lease will do in case it is never removed. */
    private CompletableFuture<AcquireResult> askThrough(
            ExternalLock.Owner library, AcquireRequest request, @Nullable EpochWatch watch) {
        if (watch != null && watch.openEpoch() == null) {
            return askOnceAdmitted(watch, request);
        }
        return library.tryLock(spec.offerTime(), request.deadline())
                .exceptionally(failure -> {
                    if (!(Futures.unwrap(failure) instanceof NodeException known) || known.leavesDoubt()) {
                        present = true;
                    }
                    if (watch != null) {
                        // A client that holds nothing would not otherwise learn of a new master before the library
                        // does.
                        Futures.always(watch.refresh(), () -> {});
                    }
                    throw MasterFailure.of(master.address(), failure);
                })
                .thenCompose(taken -> {
                    if (taken) {
                        present = true;
                        return askMaster(request.nonBlocking());
                    }
                    // A Redlock master must say even "busy" itself, because that is a vote and it may be too young for
                    // one.
                    if (request.intent() != Intent.TRY || request.ballot() != null) {
                        return askMaster(request.standBy());
                    }
                    // The library does not say who holds the lock.
                    LockHolder known = place.knownHolder();
                    return known == null
                            ? askMaster(request.nonBlocking())
                            : CompletableFuture.completedFuture(AcquireResult.busy(known));
                });
    }

    private CompletableFuture<AcquireResult> askMaster(AcquireRequest request) {
        SentRequest sent = SentRequest.ifOpen(master, spec, request);
        if (sent == null) {
            return askOnceAdmitted(Objects.requireNonNull(master.recovery().watchOf(spec.keys())), request);
        }
        if (present && mode == LockMode.PERMIT && sent.isInAnotherEpochThan(lastRequest)) {
            // It could confirm an offer that was made before all the permits were written back.
            return CompletableFuture.failedFuture(MasterFailure.recovering(master.address()));
        }
        return master.run(prepare(sent, Bytes.NONE), this::askFailed, reply -> answered(sent, reply))
                .thenCompose(result -> sent.unlessOutdated(master, result));
    }

    /**
     * An owner that has anything on the master does not wait for a recovery to end. It fails at once, so that its release clears the
     * way for write-backs. A closed epoch always fails the request, and the engine then asks under a new owner.
     */
    private CompletableFuture<AcquireResult> askOnceAdmitted(EpochWatch watch, AcquireRequest request) {
        return watch.admit(!present, request.deadline()).thenCompose(open -> ask(request.nonBlocking()));
    }

    private ScriptCall prepare(SentRequest sent, byte[] previous) {
        asking = true;
        if (releasing) {
            throw MasterFailure.silent(master.address());
        }
        lastRequest = sent;
        entry.forget();
        byte[] groupLease = sent.request().intent() == Intent.TRY ? Bytes.NONE : place.asking(sent.request());
        byte[] externalField = external == null ? Bytes.NONE : Bytes.of(external.field());
        return AcquireScript.call(master, spec, sent, ownerBytes, groupLease, externalField, previous);
    }

    private AcquireResult relayed(SentRequest sent, ScriptReply both) {
        try {
            return answered(sent, both.withText(both.text().substring(HELD.length() + 1)));
        } catch (RuntimeException unusable) {
            throw MasterFailure.of(master.address(), unusable);
        }
    }

    private AcquireResult answered(SentRequest sent, ScriptReply reply) {
        boolean wasPresent = present;
        // An answer that cannot be read may be a grant.
        present = true;
        asking = false;
        AcquireResult result = AcquireResult.parse(reply.text());
        granted = result.isGranted();
        present = wasPresent || granted || (result.isBusy() && sent.request().intent() != Intent.TRY);
        if (!sent.ranInEpoch(reply)
                || (granted && !sent.keep(entry, result.value(), spec.lease().duration()))) {
            granted = false;
            throw MasterFailure.recovering(master.address());
        }
        if (result.kind() == AcquireResult.Kind.OTHER_PERMITS) {
            throw MasterFailure.otherPermits(spec.request().permits(), result.value());
        }
        if (result.isBusy()) {
            place.refused(sent, result);
        } else if (granted) {
            stopWaiting();
            master.requireAcknowledgement(reply);
        }
        return result;
    }

    private void askFailed(NodeException failure) {
        if (failure.leavesDoubt()) {
            present = true;
            askInDoubt = true;
        } else if (failure.kind() == NodeException.Kind.REFUSED) {
            scriptFailed = true;
            present = present || failure.hasRun();
        }
        asking = false;
    }

    private void beginRelease() {
        // After a restart of the client, a release is repeated while the first may be under way. Either can come first.
        if (releasing) {
            releaseInDoubt = true;
        }
        releasing = true;
        if (asking) {
            present = true;
            askInDoubt = true;
        }
        stopWaiting();
        if (entry.releasing()) {
            askInDoubt = true;
        }
    }

    private CompletableFuture<Possession> released(String text, long deadline) {
        if (text.startsWith(HELD)) {
            removed = true;
        }
        present = false;
        granted = false;
        return entry.wasHeld(text.startsWith(HELD), releaseInDoubt, deadline)
                .thenApply(held -> held ? Possession.HELD : Possession.NOT_HELD);
    }

    private void releaseFailed(NodeException failure) {
        if (failure.mayHaveWritten()) {
            releaseInDoubt = true;
        }
    }

    private List<byte[]> extension(Duration lease, long token) {
        entry.extending(mode, token, lease);
        return Master.arguments(
                Scripts.EXTEND, ownerBytes, Bytes.of(lease.toMillis()), Bytes.of(token), Bytes.of(spec.modeName(mode)));
    }

    private OptionalLong storedToken(ScriptReply reply, long sentAt, Duration lease) {
        if (!reply.text().startsWith(HELD)) {
            return OptionalLong.empty();
        }
        master.requireAcknowledgement(reply);
        long stored = tokenIn(reply);
        entry.extended(stored, sentAt, lease);
        return OptionalLong.of(stored);
    }

    private static long tokenIn(ScriptReply held) {
        return Long.parseLong(held.text().substring(HELD.length() + 1));
    }

    private ScriptCall extendCall(List<byte[]> keys, List<byte[]> arguments, long deadline) {
        return master.call(
                Scripts.EXTEND, spec.keys(), keys, arguments, master.replicaAcks(), deadline, CallMode.NON_BLOCKING);
    }
}
