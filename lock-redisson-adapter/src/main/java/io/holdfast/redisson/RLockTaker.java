package io.holdfast.redisson;

import io.holdfast.LockMode;
import io.holdfast.internal.node.ExternalLock;
import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.RedirectPolicy;
import io.holdfast.internal.util.Errors;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.internal.util.Stacks;
import io.holdfast.internal.util.Text;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Precedence;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.CommonOptions;

/**
 * Takes keys with Redisson's {@code RLock}, by single tries. Whenever Redisson cannot answer in time, the try counts as a success and
 * Holdfast's script decides alone.
 */
final class RLockTaker implements ExternalLock {
    /** Redisson subtracts the wall clock's progress from a wait, so a step back would turn zero into a long one. */
    private static final long NO_WAIT = Long.MIN_VALUE / 2;

    /** Negative, since an application's own thread would re-enter a lock that was taken under its id. */
    private static final AtomicLong OWNER_IDS =
            new AtomicLong(ThreadLocalRandom.current().nextLong(Long.MIN_VALUE / 2, 0));

    /** By default, Redisson looks for a cluster's new masters every five seconds. */
    private static final Duration FAILOVER_LAG = Duration.ofSeconds(6);

    /** A try that is slower than this is taken to be waiting for a replica. */
    private static final long STALL_MILLIS = 300;

    private static final long BYPASS_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A stack overflow inside Redisson can stop its event loops for good, and renewals need those. */
    private static final int REDISSON_KILOBYTES = 24;

    private final ClientOpener opener;
    private final Requests requests;
    private final Scheduler timer;
    private final int errorsAtStart = Errors.count();
    private volatile long bypassUntil;

    RLockTaker(ClientOpener opener, Requests requests, Scheduler timer) {
        this.opener = opener;
        this.requests = requests;
        this.timer = timer;
        this.bypassUntil = timer.nanoTime();
    }

    @Override
    public void check(LockRequest request) {
        if (request.isPassable() || (request.mode() == LockMode.PERMIT && request.precedence() != Precedence.FAIR)) {
            return;
        }
        String why = request.precedence() == Precedence.FAIR
                ? "as a fair lock: Redisson's own goes by the clients' clocks, and a dead waiter can block it for minutes"
                : request.mode() == LockMode.SHARED
                        ? "as a read-write lock: Redisson's own lets readers starve a waiting writer"
                        : "as the ancestor of a path: Redisson has no hierarchical lock";
        throw new IllegalArgumentException("The Redisson adapter cannot give "
                + Text.quote(request.key().name()) + " " + why + ". Use the Jedis or Lettuce backend.");
    }

    @Override
    public Duration failoverLag() {
        return FAILOVER_LAG;
    }

    @Override
    public Owner newOwner(String key) {
        long ownerId = OWNER_IDS.decrementAndGet();
        return new Owner() {
            @Override
            public String field() {
                // Nothing is sent before the client opens, and the client never changes afterwards.
                RedissonClient client = opener.current();
                return (client == null ? "unconnected" : client.getId()) + ":" + ownerId;
            }

            @Override
            public CompletableFuture<Boolean> tryLock(Duration lease, long deadlineNanos) {
                return RLockTaker.this.tryLock(key, ownerId, lease, deadlineNanos);
            }
        };
    }

    private CompletableFuture<Boolean> tryLock(String key, long ownerId, Duration lease, long deadline) {
        Stacks.require(REDISSON_KILOBYTES);
        Requests.Request<Boolean> request = requests.start(deadline);
        Requests.onSettled(opener.client(), (client, failure) -> {
            if (failure != null) {
                request.outcome().completeExceptionally(failure);
            } else if (ClientTraits.renames(client, key)) {
                request.outcome()
                        .completeExceptionally(
                                new NodeException(NodeException.Kind.REFUSED, "ERR " + ClientTraits.RENAMES, null));
            } else if (bypassUntil - timer.nanoTime() > 0) {
                request.outcome().complete(true);
            } else {
                new Try(client, key, ownerId, lease, request).send();
            }
        });
        return request.outcome();
    }

    /** One call of {@link Owner#tryLock}, which a cluster may redirect. */
    private final class Try {
        private final RedissonClient client;
        private final RLock lock;
        private final long ownerId;
        private final Duration lease;
        private final Requests.Request<Boolean> request;
        private final RedirectPolicy redirects;

        Try(RedissonClient client, String key, long ownerId, Duration lease, Requests.Request<Boolean> request) {
            this.client = client;
            // With replicas, Redisson ignores these options, and each use of them costs it a probe of the server.
            this.lock = client.getConfig().isSingleConfig()
                    ? client.getLock(CommonOptions.name(key).retryAttempts(0))
                    : client.getLock(key);
            this.ownerId = ownerId;
            this.lease = lease;
            this.request = request;
            this.redirects = new RedirectPolicy(timer.nanoTime() + request.nanosLeft());
        }

        void send() {
            if (!request.depart()) {
                return;
            }
            try {
                CompletableFuture<Boolean> sent = lock.tryLockAsync(
                                NO_WAIT, lease.toMillis(), TimeUnit.MILLISECONDS, ownerId)
                        .toCompletableFuture();
                request.carriedBy(sent);
                bypassIfStalled(sent);
                Requests.onSettled(sent, (granted, failure) -> answered(Boolean.TRUE.equals(granted), failure));
            } catch (RuntimeException failure) {
                fail(RedissonFailures.lost(opener.address(), failure));
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // If the undo fails, the short lease ends the grant.
        private void answered(boolean granted, @Nullable Throwable failure) {
            if (failure == null) {
                if (!request.outcome().complete(granted) && granted) {
                    lock.unlockAsync(ownerId);
                }
            } else if (!request.outcome().isDone()) {
                failOrTryAgain(classify(failure));
            }
        }

        private void failOrTryAgain(NodeException failure) {
            if (!client.getConfig().isClusterConfig() || !RedirectPolicy.isRedirect(failure)) {
                fail(RedirectPolicy.reclassify(failure));
                return;
            }
            long pause = redirects.nextPauseNanos();
            if (pause < 0) {
                request.outcome().completeExceptionally(RedirectPolicy.exhausted(failure));
            } else {
                timer.after(pause, this::send);
            }
        }

        private void fail(NodeException failure) {
            if (mayBeBroken()) {
                bypass();
            } else if (NodeException.comesFromReplica(String.valueOf(failure.getMessage()))) {
                // Redisson may stay on a demoted master for good.
                request.outcome().complete(true);
            } else {
                request.outcome().completeExceptionally(failure);
            }
        }

        /** An Error can end Redisson's threads for good, and its client cannot be restarted. */
        private boolean mayBeBroken() {
            return Errors.count() != errorsAtStart;
        }

        private void bypass() {
            bypassUntil = timer.nanoTime() + BYPASS_NANOS;
            request.outcome().complete(true);
        }

        /** A replica that lags would stop all grants, and a connection that has died unnoticed would take the call's whole time. */
        private void bypassIfStalled(CompletableFuture<Boolean> sent) {
            long stall = TimeUnit.MILLISECONDS.toNanos(STALL_MILLIS);
            boolean suspect = mayBeBroken() || ClientTraits.waitsForReplicas(client, STALL_MILLIS);
            Scheduler.Alarm stalled =
                    timer.after(suspect ? stall : Math.max(stall, request.nanosLeft() / 4), this::bypass);
            Futures.always(sent, stalled::cancel);
        }

        private NodeException classify(Throwable failure) {
            NodeException sorted = RedissonFailures.ofRequest(opener.address(), failure);
            if (client.getConfig().isSingleConfig()) {
                return sorted;
            }
            // With replicas, Redisson follows its script with a WAIT of its own, and may send both again. An error of
            // that WAIT, or a failure to connect for a second try, does not undo the first.
            boolean afterScript = String.valueOf(sorted.getMessage()).matches("(?i)(UNBLOCKED|ERR WAIT).*")
                    || (sorted.kind() == NodeException.Kind.NOT_SENT && ClientTraits.resends(client));
            return afterScript ? RedissonFailures.lost(opener.address(), failure) : sorted;
        }
    }
}
