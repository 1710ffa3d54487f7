package io.holdfast.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.lock.LockResponse;
import io.etcd.jetcd.options.GetOption;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.UnavailableException;
import io.holdfast.catalog.EtcdSessions.Session;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** One name in etcd's lock service. The token is the revision in the reply that grants the lock. */
final class EtcdLock implements CandidateLock {
    private static final long ASK_AGAIN_MILLIS = 50;

    /** The key that was created first owns the lock. */
    private static final GetOption OWNER = GetOption.builder()
            .isPrefix(true)
            .withSortField(GetOption.SortTarget.CREATE)
            .withSortOrder(GetOption.SortOrder.ASCEND)
            .withLimit(1)
            .build();

    private final Client etcd;
    private final EtcdSessions sessions;
    private final ByteSequence name;

    EtcdLock(Client etcd, EtcdSessions sessions, String name) {
        this.etcd = etcd;
        this.sessions = sessions;
        // A lock's keys lie under its name and a slash, so a slash in a name would mix two locks.
        this.name = ByteSequence.from("/locks/" + URLEncoder.encode(name, UTF_8), UTF_8);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The session repeats a revocation until it succeeds.
    public Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
        try {
            Session session = sessions.borrow();
            // jetcd cannot cancel the request. Unless its lease is revoked, it would take the lock for nobody.
            Optional<LockResponse> granted;
            try {
                granted = awaitGrant(etcd.getLockClient().lock(name, session.id), session, wait);
            } catch (InterruptedException | ExecutionException | TimeoutException failure) {
                session.revoke();
                throw failure;
            }
            if (granted.isEmpty()) {
                sessions.await(session.revoke());
            } else if (!session.lease.isValid()) {
                throw new TimeoutException("The lease ran out before the grant arrived.");
            }
            return granted.map(grant -> new Held(session, grant));
        } catch (ExecutionException | TimeoutException failure) {
            throw AcquireFailures.failedToAcquire(failure);
        }
    }

    /** The service has no single try. A wait that has run out is a refusal only if another lease owns the lock. */
    private Optional<LockResponse> awaitGrant(CompletableFuture<LockResponse> reply, Session session, Duration wait)
            throws InterruptedException, ExecutionException, TimeoutException {
        long start = System.nanoTime();
        long patience = wait.toNanos();
        while (true) {
            try {
                return Optional.of(reply.get(patience, NANOSECONDS));
            } catch (TimeoutException unanswered) {
                if (isOwnedByAnother(session)) {
                    return Optional.empty();
                }
                if (System.nanoTime() - start > wait.plus(sessions.timeout()).toNanos()) {
                    throw unanswered;
                }
                patience = MILLISECONDS.toNanos(ASK_AGAIN_MILLIS);
            }
        }
    }

    private boolean isOwnedByAnother(Session session)
            throws InterruptedException, ExecutionException, TimeoutException {
        ByteSequence prefix = name.concat(ByteSequence.from("/", UTF_8));
        List<KeyValue> owner =
                sessions.await(etcd.getKVClient().get(prefix, OWNER)).getKvs();
        return !owner.isEmpty() && owner.get(0).getLease() != session.id;
    }

    private final class Held implements Hold {
        private final Session session;
        private final LockResponse grant;

        Held(Session session, LockResponse grant) {
            this.session = session;
            this.grant = grant;
        }

        @Override
        public OptionalLong token() {
            return OptionalLong.of(grant.getHeader().getRevision());
        }

        @Override
        public boolean believesHeld() {
            return session.lease.isValid();
        }

        @Override
        public boolean confirmHeld() {
            return believesHeld()
                    && answerTo(etcd.getKVClient().get(grant.getKey())).getCount() > 0;
        }

        @Override
        public boolean onLost(Runnable callback) {
            session.lease.onLost(callback);
            return true;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The session repeats a revocation until it succeeds.
        public Release release() {
            session.lease.forgetCallbacks();
            if (!session.lease.isValid()) {
                session.revoke();
                return Release.LOSS_REPORTED;
            }
            try {
                answerTo(etcd.getLockClient().unlock(grant.getKey()));
            } catch (UnavailableException failure) {
                session.revoke();
                throw failure;
            }
            session.giveBack();
            return Release.DONE;
        }

        private <T> T answerTo(CompletableFuture<T> request) {
            try {
                return sessions.await(request);
            } catch (InterruptedException interrupt) {
                Thread.currentThread().interrupt();
                throw new UnavailableException(interrupt);
            } catch (ExecutionException | TimeoutException failure) {
                throw new UnavailableException(failure);
            }
        }
    }
}
