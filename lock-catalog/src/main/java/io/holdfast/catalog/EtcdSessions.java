package io.holdfast.catalog;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.etcd.jetcd.Client;
import io.etcd.jetcd.common.exception.ErrorCode;
import io.etcd.jetcd.common.exception.EtcdExceptionFactory;
import io.etcd.jetcd.lease.LeaseGrantResponse;
import java.time.Duration;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;

/**
 * One client's etcd leases. To etcd, a lock's owner is a lease, so callers that share one would all be let in. Each
 * caller therefore borrows a lease of its own, and returns it for reuse, which saves two writes for each acquisition.
 *
 * <p>It renews with {@code keepAliveOnce}, since jetcd's {@code keepAlive} counts from the reply and so reports a loss
 * only after the server may have granted the lock again.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A renewal or revocation that fails is sent again.
final class EtcdSessions implements AutoCloseable {
    /** The pause of jetcd's own keep-alive. The next request goes to the next member. */
    private static final long RESEND_NANOS = MILLISECONDS.toNanos(500);

    private final Client etcd;
    private final Duration length;
    private final Duration timeout;
    private final Set<Session> all = ConcurrentHashMap.newKeySet();
    private final Deque<Session> idle = new ConcurrentLinkedDeque<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "etcd-keep-alive");
        thread.setDaemon(true);
        return thread;
    });

    EtcdSessions(Client etcd, Duration length, Duration timeout) {
        this.etcd = etcd;
        this.length = length;
        this.timeout = timeout;
        timer.scheduleWithFixedDelay(
                () -> all.forEach(Session::maintain), 0, SessionLease.CHECK_EVERY_MILLIS, MILLISECONDS);
    }

    Session borrow() throws InterruptedException, ExecutionException, TimeoutException {
        for (Session session = idle.poll(); session != null; session = idle.poll()) {
            if (session.lease.isValid()) {
                return session;
            }
        }
        long sentAt = System.nanoTime();
        long seconds = length.plusMillis(999).toSeconds();
        LeaseGrantResponse granted = await(etcd.getLeaseClient().grant(seconds));
        Session session = new Session(granted.getID(), Duration.ofSeconds(granted.getTTL()), sentAt);
        all.add(session);
        return session;
    }

    Duration timeout() {
        return timeout;
    }

    <T> T await(CompletableFuture<T> reply) throws InterruptedException, ExecutionException, TimeoutException {
        return reply.get(timeout.toNanos(), NANOSECONDS);
    }

    /** Revokes every lease, as closing a session does in etcd's own client. */
    @Override
    public void close() {
        timer.shutdownNow();
        CompletableFuture.allOf(all.stream().map(Session::revoke).toArray(CompletableFuture<?>[]::new))
                .handle((revoked, failure) -> true)
                .completeOnTimeout(false, 1000, MILLISECONDS)
                .join();
    }

    private static boolean isGone(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        return EtcdExceptionFactory.toEtcdException(cause).getErrorCode() == ErrorCode.NOT_FOUND;
    }

    final class Session {
        final long id;
        final SessionLease lease;
        private volatile long lastSentAt;

        private Session(long id, Duration ttl, long sentAt) {
            this.id = id;
            this.lease = new SessionLease(ttl, sentAt);
            this.lastSentAt = sentAt;
        }

        /** Only for a session that has no key and no request under way. */
        void giveBack() {
            idle.push(this);
        }

        /** Revokes the lease, which deletes its key and fails a request that is still on its way. */
        CompletableFuture<?> revoke() {
            lease.lose();
            lastSentAt = System.nanoTime();
            return etcd.getLeaseClient().revoke(id).handle((revoked, failure) -> {
                if (failure != null && !isGone(failure)) {
                    throw new CompletionException(failure);
                }
                return all.remove(this);
            });
        }

        private void maintain() {
            long now = System.nanoTime();
            boolean mayResend = now - lastSentAt > RESEND_NANOS;
            if (!lease.isValid()) {
                lease.lose();
                if (mayResend) {
                    revoke();
                }
            } else if (lease.isDue() && mayResend) {
                lastSentAt = now;
                etcd.getLeaseClient().keepAliveOnce(id).whenComplete((renewed, failure) -> {
                    if (failure == null) {
                        lease.renewed(now);
                    } else if (isGone(failure)) {
                        lease.lose();
                    }
                });
            }
        }
    }
}
