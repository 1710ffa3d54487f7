package io.holdfast.internal.redlock;

import io.holdfast.BackendOptions;
import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.LockMode;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.protocol.LockSpec;
import io.holdfast.internal.protocol.Master;
import io.holdfast.internal.protocol.MasterFailure;
import io.holdfast.internal.protocol.MasterStatus;
import io.holdfast.internal.protocol.VoteEligibility;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.internal.util.Text;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Precedence;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;

/** Locks on a majority of independent masters. */
public final class RedlockBackend implements LockBackend {
    private static final long CLOSE_CHECK_NANOS = 1_000_000L;

    private final BackendOptions options;
    private final Quorum quorum;
    private final QuorumBootstrap bootstrap;

    /** {@code masters} makes the master for the node at an index. The timer is closed with the backend. */
    public RedlockBackend(
            List<RedisNode> nodes,
            BackendOptions options,
            Scheduler timer,
            BiFunction<Integer, RedisNode, Master> masters) {
        long slowMasterTimeout = options.commandTimeout().toNanos() / 4;
        List<QuorumMember> members = new ArrayList<>();
        for (int index = 0; index < nodes.size(); index++) {
            HealthTrackingNode node = new HealthTrackingNode(nodes.get(index), timer, slowMasterTimeout);
            members.add(new QuorumMember(
                    masters.apply(index, node), node, timer, options.maxLease().toNanos()));
        }
        this.options = options;
        this.quorum = new Quorum(List.copyOf(members), timer, slowMasterTimeout);
        this.bootstrap = new QuorumBootstrap(quorum);
    }

    /** Asks each master once, and throws if locks can never work on the set. */
    public void probe() {
        failIfPermanent(QuorumCall.of(quorum, index -> probe(quorum.member(index)), replies -> false)
                .join());
    }

    @Override
    public CompletableFuture<Void> prepare(String keyPrefix, LockListener recoveries) {
        // A restarted master must be marked as in use. A failed renewal usually prompts that, but none fails once the
        // locks have been written back, so the recovery itself does.
        LockListener marking = new LockListener() {
            @Override
            public void onRecoveryStarted(String server) {
                recoveries.onRecoveryStarted(server);
                quorum.scheduler().after(0, () -> bootstrap.runInBackground(keyPrefix));
            }

            @Override
            public void onRecoveryEnded(String server, Duration took, int reclaimed) {
                recoveries.onRecoveryEnded(server, took, reclaimed);
                quorum.scheduler().after(0, () -> bootstrap.runInBackground(keyPrefix));
            }
        };
        return QuorumCall.of(
                        quorum,
                        index ->
                                quorum.member(index).master().prepare(keyPrefix).thenApply(open -> true),
                        replies -> false)
                .thenAccept(RedlockBackend::failIfPermanent)
                .thenRun(
                        () -> quorum.members().forEach(member -> member.master().reportRecoveriesTo(marking)));
    }

    @Override
    public CompletableFuture<Void> checkAvailable(String keyPrefix) {
        long deadline = quorum.deadline();
        CompletableFuture<?> bootstrapped =
                options.restartCheck() ? bootstrap.run(keyPrefix) : CompletableFuture.completedFuture(null);
        return QuorumCall.until(
                        deadline,
                        quorum,
                        index -> Futures.afterwards(
                                bootstrapped, () -> mayVote(quorum.member(index).master(), keyPrefix, deadline)),
                        replies -> replies.majority(may -> may))
                .thenAccept(replies -> {
                    if (!replies.majority(may -> may)) {
                        throw replies.noMajority(replies.count(may -> may), "may vote")
                                .aboutAllLocks();
                    }
                });
    }

    @Override
    public Ticket begin(LockRequest request, TicketListener listener) {
        return new QuorumTicket(quorum, bootstrap, LockSpec.of(request), listener);
    }

    /** Each master would count, but that is not enough. {@link #check} gives the reason. */
    @Override
    public boolean countsPermits() {
        return true;
    }

    @Override
    public void check(LockRequest request) {
        if (request.mode() == LockMode.PERMIT) {
            throw new IllegalArgumentException(
                    "Lock " + Text.quote(request.key().name())
                            + " cannot be a semaphore under Redlock: each holder needs only a majority of the masters, "
                            + "so more callers than there are permits can each get one. Use another topology.");
        }
        if (request.precedence() == Precedence.FAIR) {
            throw new IllegalArgumentException(
                    "Lock " + Text.quote(request.key().name())
                            + " cannot be fair under Redlock: each master sees requests arrive in an order of its own. "
                            + "Leave out withFair, or use another topology.");
        }
        if (request.isBesideRedisson()) {
            throw new IllegalArgumentException(
                    "Redlock cannot work beside Redisson, whose RedLock takes the masters one "
                            + "by one and checks none for a restart. Leave out besideRedisson, or use another topology.");
        }
        quorum.member(0).master().check(request);
        Duration lease = request.lease().duration();
        if (lease.compareTo(options.maxLease()) > 0) {
            throw new IllegalArgumentException("The lease or minimum hold of lock "
                    + Text.quote(request.key().name()) + " is "
                    + lease.toMillis() + " ms, but this Redlock's maxLease is "
                    + options.maxLease().toMillis()
                    + " ms, after which a restarted master votes again. Shorten it, or raise withMaxLease "
                    + "on every client.");
        }
    }

    /** Of the masters that agree on the holder it takes the shortest queue, since a waiter that only a minority has stops nobody. */
    @Override
    public CompletableFuture<Optional<LockInfo>> inspect(LockKey key) {
        return QuorumCall.of(quorum, index -> quorum.member(index).master().inspect(key), RedlockBackend::agree)
                .thenApply(replies -> {
                    requireMajority(key, replies);
                    return replies.majority(Optional::isEmpty)
                            ? Optional.empty()
                            : replies.stream()
                                    .flatMap(Optional::stream)
                                    .max(Comparator.comparingInt((LockInfo info) -> support(replies, info))
                                            .thenComparingLong(LockInfo::token)
                                            .thenComparing(LockInfo::waiters, Comparator.reverseOrder()));
                });
    }

    @Override
    public CompletableFuture<Boolean> forceRelease(LockKey key, long token) {
        return QuorumCall.of(
                        quorum,
                        index -> quorum.member(index).master().force(key, token),
                        replies -> replies.majority(removed -> removed))
                .thenApply(replies -> {
                    requireMajority(key, replies);
                    return replies.count(removed -> removed) > 0;
                });
    }

    @Override
    public Duration commandTimeout() {
        return options.commandTimeout();
    }

    @Override
    public void restart() {
        bootstrap.restart();
        quorum.members().forEach(QuorumMember::restart);
    }

    @Override
    public void close() {
        // A release returns with a majority. The other masters get a moment to take theirs.
        long giveUpAt = System.nanoTime() + quorum.slowMasterTimeoutNanos();
        while (quorum.members().stream().anyMatch(QuorumMember::hasCallsInFlight) && System.nanoTime() - giveUpAt < 0) {
            LockSupport.parkNanos(CLOSE_CHECK_NANOS);
        }
        quorum.members().forEach(member -> member.master().close());
        quorum.scheduler().close();
    }

    private static void failIfPermanent(QuorumReplies<?> answers) {
        for (int index = 0; index < answers.size(); index++) {
            MasterFailure failure = answers.failureOf(index);
            if (failure != null) {
                MasterStatus.failIfPermanent(failure);
            }
        }
    }

    private CompletableFuture<MasterStatus> probe(QuorumMember member) {
        String address = member.master().address();
        long askedAt = quorum.scheduler().nanoTime();
        return member.master().validate().thenApply(probe -> {
            if (probe.server().clusterMode()) {
                throw new MasterFailure(
                        Reason.MISCONFIGURED,
                        "Redis at " + address
                                + " is in cluster mode, but a Redlock master must be one server. Use Topology.cluster.",
                        null);
            }
            if (options.restartCheck() && !probe.server().reportsRunIdAndUptime()) {
                throw new MasterFailure(
                        Reason.MISCONFIGURED,
                        "Redis at " + address
                                + " does not tell its run id and uptime by INFO, which Redlock needs to keep a restarted master out "
                                + "of the vote. Allow INFO, or see Topology.withRestartCheck.",
                        null);
            }
            quorum.recordClockAndRun(
                    member, askedAt, probe.micros(), probe.server().runId());
            return probe;
        });
    }

    private CompletableFuture<Boolean> mayVote(Master master, String keyPrefix, long deadline) {
        return master.checkAvailable(keyPrefix, deadline)
                .thenCompose(available -> options.restartCheck()
                        ? master.certify(keyPrefix, QuorumBootstrap.READ_ONLY, deadline)
                                .thenApply(VoteEligibility::mayVote)
                        : CompletableFuture.completedFuture(true));
    }

    private static boolean agree(QuorumReplies<Optional<LockInfo>> replies) {
        return replies.majority(Optional::isEmpty)
                || replies.stream()
                        .flatMap(Optional::stream)
                        .anyMatch(info -> replies.isMajority(support(replies, info)));
    }

    private static int support(QuorumReplies<Optional<LockInfo>> replies, LockInfo info) {
        return replies.count(other -> other.isPresent() && other.get().token() == info.token());
    }

    private static void requireMajority(LockKey key, QuorumReplies<?> replies) {
        if (!replies.isMajority(replies.answered())) {
            throw replies.unavailable(key.name(), replies.answered(), "answered");
        }
    }
}
