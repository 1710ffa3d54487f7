package io.holdfast.internal.redlock;

import io.holdfast.LockHolder;
import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.protocol.AcquireRequest;
import io.holdfast.internal.protocol.AcquireResult;
import io.holdfast.internal.protocol.LockSpec;
import io.holdfast.internal.protocol.MasterFailure;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.spi.Attempt;
import java.time.Duration;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One request for the lock, sent to all the masters. It ends in a grant whose token a majority has stored, in a
 * refusal, or in a failure.
 */
final class AcquireRound {
    private final Quorum quorum;
    private final QuorumBootstrap bootstrap;
    private final LockSpec spec;
    private final List<MemberTicket> memberTickets;
    private final OfferTracker offers;
    private final AcquireRequest request;
    private final BitSet skipped;
    private final long startedAt;

    /** The token that each master has granted, or 0. Replies that come after the round has ended count too. */
    private final AtomicLongArray grants;

    private volatile long wonToken = Long.MAX_VALUE;

    AcquireRound(
            Quorum quorum,
            QuorumBootstrap bootstrap,
            LockSpec spec,
            List<MemberTicket> memberTickets,
            OfferTracker offers,
            AcquireRequest request) {
        this.quorum = quorum;
        this.bootstrap = bootstrap;
        this.spec = spec;
        this.memberTickets = memberTickets;
        this.offers = offers;
        this.request = request;
        this.skipped = quorum.mastersToSkip();
        this.startedAt = quorum.scheduler().nanoTime();
        this.grants = new AtomicLongArray(quorum.size());
        offers.requestStarted(request.number());
    }

    AcquireRequest request() {
        return request;
    }

    boolean skips(int index) {
        return skipped.get(index);
    }

    /**
     * Whether a majority has both granted this round's lock and drawn the other round's token, on the counter that a path's levels share.
     * A later holder of this lock needs one of those masters, and is granted there only after this one has left.
     */
    boolean wonWhereTokenIsStored(AcquireRound other) {
        return quorum.isMajority((int) IntStream.range(0, quorum.size())
                .filter(index -> grants.get(index) != 0 && other.grants.get(index) >= other.wonToken)
                .count());
    }

    CompletableFuture<Attempt> run() {
        return run(this::ask);
    }

    /**
     * As {@link #run()}, where the caller has already sent the request to each master that is not
     * {@linkplain #skips skipped}.
     */
    CompletableFuture<Attempt> run(IntFunction<CompletableFuture<AcquireResult>> first) {
        return collectVotes(index -> skips(index) ? skip(index) : first.apply(index))
                .thenCompose(replies -> {
                    CompletableFuture<?> bootstrapped =
                            replies.count(answer -> !isVote(answer)) == 0 ? null : bootstrap.run(spec.prefix());
                    if (replies.majority(AcquireRound::isVote) || (bootstrapped == null && skipped.isEmpty())) {
                        return conclude(replies);
                    }
                    // Ask once more: young masters may vote after the bootstrap, and a skipped master may be back.
                    return bootstrapped == null
                            ? askAgain(replies)
                            : Futures.afterwards(orDeadline(bootstrapped), () -> askAgain(replies));
                });
    }

    private CompletableFuture<Attempt> askAgain(QuorumReplies<AcquireResult> first) {
        boolean timeIsUp = quorum.scheduler().nanoTime() - request.deadline() >= 0;
        return timeIsUp ? conclude(first) : collectVotes(this::ask).thenCompose(this::conclude);
    }

    private CompletableFuture<Void> orDeadline(CompletableFuture<?> awaited) {
        CompletableFuture<Void> either = new CompletableFuture<>();
        Scheduler.Alarm alarm = quorum.scheduler().at(request.deadline(), () -> either.complete(null));
        Futures.always(awaited, () -> {
            alarm.cancel();
            either.complete(null);
        });
        return either;
    }

    private CompletableFuture<AcquireResult> ask(int index) {
        return memberTickets.get(index).ask(request);
    }

    private CompletableFuture<AcquireResult> skip(int index) {
        String address = quorum.member(index).master().address();
        return CompletableFuture.failedFuture(
                new MasterFailure(Reason.UNREACHABLE, "Redis at " + address + " has stopped answering.", null));
    }

    private CompletableFuture<QuorumReplies<AcquireResult>> collectVotes(
            IntFunction<CompletableFuture<AcquireResult>> ask) {
        return QuorumCall.until(
                request.deadline(),
                quorum,
                index -> observe(index, ask.apply(index)),
                replies -> replies.majority(AcquireResult::isGranted) || replies.majority(AcquireResult::isBusy));
    }

    private CompletableFuture<AcquireResult> observe(int index, CompletableFuture<AcquireResult> answered) {
        QuorumMember member = quorum.member(index);
        return answered.whenComplete((answer, failure) -> {
            grants.set(index, failure == null && answer.isGranted() ? answer.value() : 0);
            if (failure == null && answer.micros() != 0) {
                quorum.recordClockAndRun(member, startedAt, answer.micros(), answer.runId());
                if (isVote(answer)) {
                    bootstrap.sawVote(spec.prefix(), index, answer.runId());
                }
            } else if (failure != null && !skips(index)) {
                member.failed(failure);
            }
        });
    }

    private static boolean isVote(AcquireResult answer) {
        return answer.kind() != AcquireResult.Kind.YOUNG;
    }

    private CompletableFuture<Attempt> conclude(QuorumReplies<AcquireResult> replies) {
        if (replies.majority(AcquireResult::isGranted)) {
            memberTickets.forEach(MemberTicket::won);
            return storeToken(replies);
        }
        if (!replies.majority(AcquireRound::isVote)) {
            return CompletableFuture.failedFuture(noQuorum(replies));
        }
        if (request.intent() == AcquireRequest.Intent.QUEUE) {
            giveBackGrants();
        } else if (request.intent() == AcquireRequest.Intent.TRY && mayBeSplit(replies)) {
            return CompletableFuture.completedFuture(new Attempt.Contested());
        }
        Duration retryAfter = replies.stream()
                .filter(AcquireResult::isBusy)
                .map(answer -> answer.retryAfter())
                .min(Comparator.naturalOrder())
                .orElseThrow();
        return CompletableFuture.completedFuture(new Attempt.Busy(
                retryAfter, commonest(replies.stream().flatMap(answer -> Stream.ofNullable(answer.holder())))));
    }

    /** The holder that the most masters name. Among equals it is the latest, since an earlier one may be left over. */
    static @Nullable LockHolder commonest(Stream<LockHolder> named) {
        List<LockHolder> all = named.toList();
        return all.stream()
                .max(Comparator.comparingLong((LockHolder one) -> all.stream()
                                .filter(other -> other.token() == one.token())
                                .count())
                        .thenComparingLong(LockHolder::token))
                .orElse(null);
    }

    /**
     * Whether rivals may have shared the votes so that nobody won. Usually a minority of grants shows that. With an
     * external lock, a refused try takes a place in the queue and can block its rivals, so a split may show no grant at
     * all.
     */
    private boolean mayBeSplit(QuorumReplies<AcquireResult> replies) {
        return replies.count(AcquireResult::isGranted) > 0
                || quorum.member(0).master().hasExternalLock();
    }

    /**
     * Gives back the grants of a lost round, so that a rival can win a majority. Each release is put in its master's
     * order before this round ends, so it can never undo a grant of the next round.
     */
    private void giveBackGrants() {
        AcquireRequest standBy = request.standBy();
        for (int each = 0; each < memberTickets.size(); each++) {
            int index = each;
            Futures.then(
                    memberTickets.get(index).giveBackGrant(standBy),
                    hadGranted -> {
                        if (hadGranted) {
                            offers.grantGivenBack(index, request.number());
                        }
                    },
                    failure -> {});
        }
    }

    /**
     * Makes sure that a majority has stored the highest token that was granted, by a second request if need be. Any
     * later majority shares a master with this one, and so draws a larger token.
     */
    private CompletableFuture<Attempt> storeToken(QuorumReplies<AcquireResult> replies) {
        long token = replies.stream()
                .filter(AcquireResult::isGranted)
                .mapToLong(AcquireResult::value)
                .max()
                .orElseThrow();
        wonToken = token;
        Duration lease = spec.lease().duration();
        Attempt granted = new Attempt.Granted(token, spec.spareTokens(), lease);
        if (replies.majority(answer -> answer.isGranted() && answer.value() == token)) {
            return CompletableFuture.completedFuture(granted);
        }
        long lastToken = token + spec.spareTokens();
        CompletableFuture<QuorumReplies<OptionalLong>> stored = QuorumCall.until(
                request.deadline(),
                quorum,
                index -> skips(index) && replies.of(index) == null
                        ? skip(index).thenApply(answer -> OptionalLong.empty())
                        : memberTickets.get(index).confirm(lease, token, lastToken, request.deadline()),
                confirmations -> confirmations.majority(OptionalLong::isPresent));
        return stored.thenApply(confirmations -> {
            int count = confirmations.count(OptionalLong::isPresent);
            if (!confirmations.isMajority(count)) {
                throw confirmations.unavailable(spec.name(), count, "stored the token");
            }
            return granted;
        });
    }

    private LockUnavailableException noQuorum(QuorumReplies<AcquireResult> replies) {
        int young = replies.count(answer -> !isVote(answer));
        long wait = replies.stream()
                .filter(answer -> !isVote(answer))
                .mapToLong(AcquireResult::value)
                .max()
                .orElse(0);
        String what = young == 0
                ? "answered"
                : "voted (" + young + " started too recently, and will vote within " + wait + " s)";
        return replies.unavailable(spec.name(), replies.count(AcquireRound::isVote), what);
    }
}
