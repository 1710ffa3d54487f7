package io.holdfast.catalog;

import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.UnavailableException;
import io.holdfast.catalog.PostgresSessions.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/** One advisory lock, whose key is a 64-bit hash of its name. The statement that takes it also draws the token. */
final class PostgresLock implements CandidateLock {
    private static final String TRY =
            "SELECT nextval('lock_tokens') WHERE pg_try_advisory_lock(hashtextextended(?, 0))";

    /** Each subquery runs before the one around it, and the timeout ends with the statement. */
    private static final String WAIT = """
            SELECT nextval('lock_tokens') FROM (
              SELECT pg_advisory_lock(hashtextextended(?, 0)) FROM set_config('lock_timeout', ?, true)
            ) AS granted""";

    private static final String REENTER = "SELECT 1 WHERE pg_try_advisory_lock(hashtextextended(?, 0))";
    private static final String UNLOCK = "SELECT 1 WHERE pg_advisory_unlock(hashtextextended(?, 0))";
    private static final String UNLOCK_ALL = "SELECT 1 FROM pg_advisory_unlock_all()";
    private static final String LOCK_TIMEOUT_STATE = "55P03";

    private final PostgresSessions sessions;
    private final String name;

    @SuppressWarnings("ThreadLocalUsage") // A thread re-enters one lock on the connection that holds it.
    private final ThreadLocal<Held> outermost = new ThreadLocal<>();

    PostgresLock(PostgresSessions sessions, String name) {
        this.sessions = sessions;
        this.name = name;
    }

    @Override
    public Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
        try {
            Held outer = outermost.get();
            if (outer == null) {
                return acquireOn(sessions.borrow(), wait);
            }
            return outer.session.query(REENTER, name).isPresent()
                    ? Optional.of(new Held(outer.session, outer.token))
                    : Optional.empty();
        } catch (SQLException failure) {
            throw AcquireFailures.failedToAcquire(failure);
        }
    }

    private Optional<Hold> acquireOn(Connection connection, Duration wait) throws SQLException {
        try {
            long sentAt = System.nanoTime();
            OptionalLong token = request(connection, wait);
            if (token.isEmpty()) {
                connection.close();
                return Optional.empty();
            }
            Held held = new Held(sessions.keep(connection, sentAt), token.getAsLong());
            outermost.set(held);
            return Optional.of(held);
        } catch (SQLException failure) {
            sessions.discard(connection);
            throw failure;
        }
    }

    private OptionalLong request(Connection connection, Duration wait) throws SQLException {
        // A lock_timeout of zero would mean no limit.
        if (wait.toMillis() <= 0) {
            return sessions.query(connection, Duration.ZERO, TRY, name);
        }
        try {
            return sessions.query(connection, wait, WAIT, name, Long.toString(wait.toMillis()));
        } catch (SQLException failure) {
            if (!LOCK_TIMEOUT_STATE.equals(failure.getSQLState())) {
                throw failure;
            }
            // The timeout can strike just after the grant, and a failed statement keeps a session's lock.
            sessions.query(connection, Duration.ZERO, UNLOCK_ALL);
            return OptionalLong.empty();
        }
    }

    private final class Held implements Hold {
        private final Session session;
        private final long token;

        Held(Session session, long token) {
            this.session = session;
            this.token = token;
        }

        @Override
        public OptionalLong token() {
            return OptionalLong.of(token);
        }

        @Override
        public boolean believesHeld() {
            return session.lease.isValid();
        }

        /** A session that answers still has its locks. */
        @Override
        public boolean confirmHeld() {
            try {
                return believesHeld() && session.query("SELECT 1").isPresent();
            } catch (SQLException failure) {
                throw new UnavailableException(failure);
            }
        }

        @Override
        public boolean onLost(Runnable callback) {
            session.lease.onLost(callback);
            return true;
        }

        @Override
        public Release release() {
            boolean last = equals(outermost.get());
            if (last) {
                outermost.remove();
                session.lease.forgetCallbacks();
            }
            try {
                if (!believesHeld() || session.query(UNLOCK, name).isEmpty()) {
                    session.abandon();
                    return Release.LOSS_REPORTED;
                }
                if (last) {
                    session.giveBack();
                }
                return Release.DONE;
            } catch (SQLException failure) {
                throw new UnavailableException(failure);
            }
        }
    }
}
