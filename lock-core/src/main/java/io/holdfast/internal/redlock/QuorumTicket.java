package io.holdfast.internal.redlock;

import io.holdfast.LockHolder;
import io.holdfast.LockInfo;
import io.holdfast.LockMode;
import io.holdfast.internal.protocol.AcquireRequest;
import io.holdfast.internal.protocol.AcquireResult;
import io.holdfast.internal.protocol.LockOwner;
import io.holdfast.internal.protocol.LockSpec;
import io.holdfast.internal.util.Futures;
import io.holdfast.spi.Ask;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.Possession;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A ticket on every master, which holds the lock while a majority says so. */
final class QuorumTicket implements Ticket {
    /**
     * An extension this short only checks whether the lock is held. A top-up with such a lease would expire at once.
     */
    private static final Duration LONGEST_CHECK = Duration.ofMillis(10);

    private final Quorum quorum;
    private final QuorumBootstrap bootstrap;
    private final LockSpec spec;
    private final OfferTracker offers;
    private final List<MemberTicket> memberTickets;
    private final long rank;
    private volatile long amendedToken;
    private volatile boolean contested;

    /** Null once the lease has been changed, since the masters that hold the lock may then differ from those that granted it. */
    private volatile @Nullable AcquireRound lastRound;

    QuorumTicket(Quorum quorum, QuorumBootstrap bootstrap, LockSpec spec, TicketListener listener) {
        this.quorum = quorum;
        this.bootstrap = bootstrap;
        this.spec = spec;
        this.offers = new OfferTracker(quorum, listener);
        this.memberTickets = new ArrayList<>(quorum.size());
        this.rank = quorum.micros();
        for (int index = 0; index < quorum.size(); index++) {
            memberTickets.add(new MemberTicket(quorum.member(index), spec, offers.listenerFor(index)));
        }
    }

    @Override
    public CompletableFuture<Attempt> attempt(Ask ask) {
        long deadline = quorum.deadline();
        return round(ask).run().thenCompose(attempt -> unlessSplit(attempt, deadline));
    }

    @Override
    public CompletableFuture<Possession> extend(Duration lease, long token) {
        lastRound = null;
        long deadline = quorum.deadline();
        List<CompletableFuture<OptionalLong>> answers = memberTickets.stream()
                .map(memberTicket -> memberTicket.extend(lease, token, deadline))
                .toList();
        return QuorumCall.of(quorum, answers::get, QuorumTicket::isDecided).thenApply(replies -> {
            Possession possession = possession(replies, "extended it");
            if (possession == Possession.HELD && lease.compareTo(LONGEST_CHECK) > 0) {
                topUp(answers, lease, Math.max(token, amendedToken));
            }
            return possession;
        });
    }

    @Override
    public CompletableFuture<Possession> amend(LockMode mode, long token, Duration lease) {
        lastRound = null;
        amendedToken = Math.max(amendedToken, token);
        long deadline = quorum.deadline();
        return QuorumCall.until(
                        deadline,
                        quorum,
                        index -> memberTickets.get(index).amend(mode, token, lease, deadline),
                        QuorumTicket::isDecided)
                .thenApply(replies -> possession(replies, "stored the token"));
    }

    @Override
    public boolean hasPassedTokenOf(Ticket other) {
        AcquireRound own = lastRound;
        AcquireRound others = other instanceof QuorumTicket level ? level.lastRound : null;
        return own != null && others != null && own.wonWhereTokenIsStored(others);
    }

    @Override
    public void describe(String thread, @Nullable String traceId) {
        memberTickets.forEach(memberTicket -> memberTicket.describe(thread, traceId));
    }

    @Override
    public CompletableFuture<Possession> expireAfter(Duration rest, long token) {
        long deadline = quorum.deadline();
        return QuorumCall.until(
                        deadline,
                        quorum,
                        index -> memberTickets.get(index).expireAfter(rest, token, deadline),
                        QuorumTicket::isDecided)
                .thenApply(replies -> possession(replies, "extended it"));
    }

    @Override
    public CompletableFuture<Possession> release(CallMode mode) {
        return released(index -> memberTickets.get(index).release());
    }

    @Override
    public Relay releaseThenAttempt(Ticket next, Ask ask) {
        if (!(next instanceof QuorumTicket successor)) {
            return Ticket.super.releaseThenAttempt(next, ask);
        }
        AcquireRound round = successor.round(ask);
        Map<Integer, CompletableFuture<AcquireResult>> answers = new HashMap<>();
        CompletableFuture<Possession> released = released(index -> {
            if (round.skips(index)) {
                return memberTickets.get(index).release();
            }
            LockOwner.Relay relay = memberTickets.get(index).relay(successor.memberTickets.get(index), round.request());
            answers.put(index, relay.answered());
            return relay.released();
        });
        return new Relay(released, round.run(index -> Objects.requireNonNull(answers.get(index))));
    }

    /**
     * Finds out whether a contested try met a split vote or a real holder. A holder with a bare majority leaves the
     * other masters free, which looks like a split. So the masters are inspected, and the try stays contested only
     * while no majority shows the same holder.
     */
    private CompletableFuture<Attempt> unlessSplit(Attempt attempt, long deadline) {
        contested = attempt instanceof Attempt.Contested || (contested && attempt instanceof Attempt.Busy);
        if (!contested) {
            return CompletableFuture.completedFuture(attempt);
        }
        return QuorumCall.until(
                        deadline,
                        quorum,
                        index -> quorum.member(index)
                                .master()
                                .inspect(spec.request().key()),
                        QuorumTicket::hasHolder)
                .thenApply(replies -> {
                    contested = !hasHolder(replies) && replies.isMajority(replies.answered());
                    if (contested) {
                        return new Attempt.Contested();
                    }
                    LockHolder holder = AcquireRound.commonest(replies.stream()
                            .flatMap(Optional::stream)
                            .map(info -> new LockHolder(
                                    info.holder(),
                                    info.token(),
                                    info.age(),
                                    info.thread().orElse(null),
                                    info.traceId().orElse(null))));
                    return new Attempt.Busy(
                            attempt instanceof Attempt.Busy busy ? busy.retryAfter() : Duration.ZERO, holder);
                });
    }

    private static boolean hasHolder(QuorumReplies<Optional<LockInfo>> replies) {
        return replies.stream()
                .flatMap(Optional::stream)
                .anyMatch(holder -> replies.majority(other -> other.isPresent()
                        && other.get().token() == holder.token()
                        && other.get().holder().equals(holder.holder())));
    }

    private static boolean isDecided(QuorumReplies<OptionalLong> replies) {
        return replies.majority(OptionalLong::isPresent) || replies.majority(OptionalLong::isEmpty);
    }

    private Possession possession(QuorumReplies<OptionalLong> replies, String what) {
        int count = replies.count(OptionalLong::isPresent);
        if (replies.isMajority(count)) {
            return Possession.HELD;
        }
        if (count < replies.answered()) {
            bootstrap.runInBackground(spec.prefix());
        }
        if (replies.majority(OptionalLong::isEmpty)) {
            return Possession.NOT_HELD;
        }
        throw replies.unavailable(spec.name(), count, what);
    }

    /** The masters are asked in parallel, so no request may use the caller's thread. */
    private AcquireRound round(Ask ask) {
        AcquireRequest.Ballot ballot = new AcquireRequest.Ballot(quorum.micros(), rank);
        AcquireRequest request = new AcquireRequest(
                AcquireRequest.Intent.of(ask), ask.number(), ballot, quorum.deadline(), CallMode.NON_BLOCKING);
        AcquireRound round = new AcquireRound(quorum, bootstrap, spec, memberTickets, offers, request);
        lastRound = round;
        return round;
    }

    /**
     * Takes the lock on the masters whose renewal found no entry, if they are free. With a bare majority, the failure
     * of one master would lose the lock.
     */
    private void topUp(List<CompletableFuture<OptionalLong>> answers, Duration lease, long token) {
        for (int index = 0; index < memberTickets.size(); index++) {
            MemberTicket memberTicket = memberTickets.get(index);
            Futures.then(
                    answers.get(index),
                    stored -> {
                        if (stored.isEmpty()) {
                            memberTicket.topUp(lease, token, token + spec.spareTokens());
                        }
                    },
                    failure -> {});
        }
    }

    /**
     * Completes when a majority has taken the release, and the remaining replies cannot change whether a majority had
     * lost the lock before.
     */
    private CompletableFuture<Possession> released(IntFunction<CompletableFuture<Possession>> release) {
        return QuorumCall.until(quorum.deadline(), quorum, release, replies -> {
                    int gone = replies.count(Possession.NOT_HELD::equals);
                    return replies.isMajority(gone)
                            || (replies.isMajority(replies.answered())
                                    && !replies.isMajority(gone + replies.pending()));
                })
                .thenApply(replies -> {
                    if (!replies.isMajority(replies.answered())) {
                        throw replies.unavailable(spec.name(), replies.answered(), "took the release");
                    }
                    return replies.majority(Possession.NOT_HELD::equals) ? Possession.NOT_HELD : Possession.HELD;
                });
    }
}
