package io.holdfast.catalog;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.ReentrantLock;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * One client's connections for advisory locks. A caller keeps one from its request until its release. A hold that lasts
 * gets a thread, which keeps the session from idling out and notices at once when the server closes the connection.
 */
final class PostgresSessions implements AutoCloseable {
    /** How long a watching thread blocks on the socket, and so how long it can delay a release. */
    private static final int WATCH_MILLIS = 10;

    private final HikariDataSource pool;
    private final Duration length;
    private final Duration timeout;
    private final Set<Session> holding = ConcurrentHashMap.newKeySet();
    private final ExecutorService watchers = Executors.newCachedThreadPool(PostgresSessions::daemon);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(PostgresSessions::daemon);

    @SuppressWarnings("FutureReturnValueIgnored") // The checks end with their executor.
    PostgresSessions(String address, Duration length, Duration timeout) {
        this.length = length;
        this.timeout = timeout;
        PGSimpleDataSource source = PostgresStore.dataSource(address);
        source.setOptions("-c idle_session_timeout=" + length.toMillis());
        HikariConfig config = new HikariConfig();
        config.setDataSource(source);
        config.setMinimumIdle(0);
        config.setMaximumPoolSize(PostgresStore.MAX_CONNECTIONS);
        config.setConnectionTimeout(timeout.toMillis());
        // A server that is down does not stop a client from starting.
        config.setInitializationFailTimeout(-1);
        pool = new HikariDataSource(config);
        timer.scheduleWithFixedDelay(
                () -> holding.forEach(Session::maintain), 0, SessionLease.CHECK_EVERY_MILLIS, MILLISECONDS);
    }

    Connection borrow() throws SQLException {
        return pool.getConnection();
    }

    /** Closes the connection for good, which frees whatever its session holds. */
    void discard(Connection connection) {
        pool.evictConnection(connection);
    }

    /** Runs a query that may block for {@code wait}, and returns its first value; empty if it has no row. */
    OptionalLong query(Connection connection, Duration wait, String sql, String... parameters) throws SQLException {
        connection.setNetworkTimeout(
                watchers, Math.toIntExact(wait.plus(timeout).toMillis()));
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < parameters.length; index++) {
                statement.setString(index + 1, parameters[index]);
            }
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next() ? OptionalLong.of(rows.getLong(1)) : OptionalLong.empty();
            }
        }
    }

    /** Looks after a connection that was granted a lock, in reply to a request sent at this time. */
    Session keep(Connection connection, long sentAt) throws SQLException {
        long renewedAt = sentAt;
        // After a long wait, the grant may be fresh, or may have lain unread until the server ended the session.
        if (new SessionLease(length, sentAt).isDue()) {
            renewedAt = System.nanoTime();
            query(connection, Duration.ZERO, "SELECT 1");
        }
        Session session = new Session(connection, new SessionLease(length, renewedAt));
        holding.add(session);
        return session;
    }

    @Override
    public void close() {
        timer.shutdownNow();
        watchers.shutdownNow();
        pool.close();
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "postgres-keep-alive");
        thread.setDaemon(true);
        return thread;
    }

    /** A connection that holds a lock. */
    final class Session {
        final SessionLease lease;
        private final Connection connection;
        private final long since = System.nanoTime();

        /** Fair, so that the holder gets the connection after the watcher's current turn. */
        private final ReentrantLock inUse = new ReentrantLock(true);

        private boolean watched;

        private Session(Connection connection, SessionLease lease) {
            this.connection = connection;
            this.lease = lease;
        }

        /** Any failure ends the session, since its locks are then in doubt. */
        OptionalLong query(String sql, String... parameters) throws SQLException {
            inUse.lock();
            try {
                long sentAt = System.nanoTime();
                OptionalLong value = PostgresSessions.this.query(connection, Duration.ZERO, sql, parameters);
                lease.renewed(sentAt);
                return value;
            } catch (SQLException failure) {
                abandon();
                throw failure;
            } finally {
                inUse.unlock();
            }
        }

        /** Only for a session that holds nothing any more. */
        void giveBack() throws SQLException {
            inUse.lock();
            try {
                if (holding.remove(this)) {
                    connection.close();
                }
            } finally {
                inUse.unlock();
            }
        }

        void abandon() {
            lease.lose();
            if (holding.remove(this)) {
                discard(connection);
            }
        }

        private void maintain() {
            if (!lease.isValid()) {
                abandon();
            } else if (!watched && System.nanoTime() - since > MILLISECONDS.toNanos(SessionLease.CHECK_EVERY_MILLIS)) {
                watched = true;
                watchers.execute(this::watch);
            }
        }

        private void watch() {
            while (holding.contains(this)) {
                inUse.lock();
                try {
                    if (!holding.contains(this)) {
                        return;
                    }
                    if (lease.isDue()) {
                        query("SELECT 1");
                    }
                    // Nothing is listened to. This call reads the socket, and throws when the server has closed it.
                    connection.unwrap(PGConnection.class).getNotifications(WATCH_MILLIS);
                } catch (SQLException closed) {
                    abandon();
                } finally {
                    inUse.unlock();
                }
            }
        }
    }
}
