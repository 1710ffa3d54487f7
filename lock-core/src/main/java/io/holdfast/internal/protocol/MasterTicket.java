package io.holdfast.internal.protocol;

import io.holdfast.LockMode;
import io.holdfast.spi.Ask;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.Possession;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A ticket on one master. It translates between the SPI and one {@link LockOwner}. */
final class MasterTicket implements Ticket, OwnerListener {
    private final Master master;
    private final LockSpec spec;
    private final TicketListener listener;
    private final LockOwner owner;
    private volatile long amendedToken;

    MasterTicket(Master master, LockSpec spec, TicketListener listener) {
        this.master = master;
        this.spec = spec;
        this.listener = listener;
        this.owner = new LockOwner(master, spec, this);
    }

    @Override
    public CompletableFuture<Attempt> attempt(Ask ask) {
        long askedAt = System.nanoTime();
        return toAttempt(owner.ask(request(ask)), askedAt);
    }

    @Override
    public CompletableFuture<Possession> extend(Duration lease, long token) {
        // A lock that was handed over has had no reply to end its wait.
        owner.stopWaiting();
        long deadline = master.deadline();
        return possession(() -> owner.extend(lease, token, deadline), token, deadline);
    }

    @Override
    public CompletableFuture<Possession> amend(LockMode mode, long token, Duration lease) {
        amendedToken = Math.max(amendedToken, token);
        long deadline = master.deadline();
        return possession(() -> owner.amend(mode, token, lease, deadline), token, deadline);
    }

    /** A path lies in the slot of its root, and each slot has one counter. */
    @Override
    public boolean hasPassedTokenOf(Ticket other) {
        return true;
    }

    @Override
    public void describe(String thread, @Nullable String traceId) {
        owner.describe(thread, traceId);
    }

    @Override
    public CompletableFuture<Possession> expireAfter(Duration rest, long token) {
        long deadline = master.deadline();
        return possession(() -> owner.expireAfter(rest, token, deadline), token, deadline);
    }

    @Override
    public CompletableFuture<Possession> release(CallMode mode) {
        return translate(owner.release(mode), Function.identity());
    }

    @Override
    public Relay releaseThenAttempt(Ticket next, Ask ask) {
        if (!(next instanceof MasterTicket successor)) {
            return Ticket.super.releaseThenAttempt(next, ask);
        }
        long askedAt = System.nanoTime();
        LockOwner.Relay relay = owner.relay(successor.owner, successor.request(ask));
        return new Relay(
                translate(relay.released(), Function.identity()), successor.toAttempt(relay.answered(), askedAt));
    }

    @Override
    public void offered(int requestNumber, long token) {
        if (owner.acceptOffer(requestNumber, token)) {
            listener.handedOver(requestNumber, new Attempt.Granted(token, spec.spareTokens(), spec.offerTime()));
        } else {
            // Asking again confirms the offer, with the checks behind it that any other grant gets.
            listener.wake(Duration.ZERO);
        }
    }

    @Override
    public void woken(int requestNumber) {
        listener.wake(Duration.ZERO);
    }

    @Override
    public void askWithin(Duration delay) {
        listener.wake(delay);
    }

    @Override
    public void mayHaveChanged() {
        listener.wake(Duration.ZERO);
    }

    @Override
    public void mayBeLost() {
        listener.recheck();
    }

    /** A grant's ttl counts from the ask, but the lease only from the script, which may have left much later. */
    private CompletableFuture<Attempt> toAttempt(CompletableFuture<AcquireResult> answered, long askedAt) {
        return translate(
                answered,
                result -> result.isGranted()
                        ? new Attempt.Granted(
                                result.value(),
                                spec.spareTokens(),
                                spec.lease().duration().plusNanos(owner.lastSentAt() - askedAt))
                        : new Attempt.Busy(result.retryAfter(), result.holder()));
    }

    private CompletableFuture<Possession> possession(
            Supplier<CompletableFuture<OptionalLong>> extension, long token, long deadline) {
        return translate(
                owner.retryAfterWriteBack(() -> extension.get().thenApply(stored -> ifOwn(stored, token)), deadline),
                stored -> stored.isPresent() ? Possession.HELD : Possession.NOT_HELD);
    }

    /** A stored token beyond this ticket's own is a later grant, made to a stale request after the lock had been lost. */
    private OptionalLong ifOwn(OptionalLong stored, long token) {
        long highest = amendedToken == 0 ? token + spec.spareTokens() : Math.max(token, amendedToken);
        return stored.isPresent() && stored.getAsLong() <= highest ? stored : OptionalLong.empty();
    }

    private AcquireRequest request(Ask ask) {
        return new AcquireRequest(AcquireRequest.Intent.of(ask), ask.number(), null, master.deadline(), ask.mode());
    }

    private <A, B> CompletableFuture<B> translate(CompletableFuture<A> answer, Function<A, B> read) {
        return master.translate(spec.name(), answer, read);
    }
}
