package io.holdfast.jdbc;

import io.holdfast.LockHandle;
import io.holdfast.jdbc.internal.FencedTransaction;
import io.holdfast.jdbc.internal.RaisedFence;
import io.holdfast.jdbc.internal.Transactions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Runs transactions that commit only if no later holder of a conflicting lock has begun one. That stops a holder that was
 * paused past its lease, which no lock can do by itself.
 *
 * <pre>{@code
 * try (LockHandle held = locks.lock("account:7").acquire(wait)) {
 *     Fence.on(dataSource).transact(held, connection -> deposit(connection, 7, 100));
 * }
 * }</pre>
 *
 * <p>It works on PostgreSQL, MariaDB and H2. It keeps its tokens in the table {@code holdfast_fence}, which it creates if
 * that is missing, and prunes as it goes. Immutable and thread-safe, and it has nothing to close.
 */
public final class Fence {
    private final DataSource database;
    private final @Nullable Duration idleTimeout;

    private Fence(DataSource database, @Nullable Duration idleTimeout) {
        this.database = database;
        this.idleTimeout = idleTimeout;
    }

    /** A fence in this database. Does no I/O. */
    public static Fence on(DataSource database) {
        return new Fence(Objects.requireNonNull(database, "database"), null);
    }

    /**
     * How long a transaction may send nothing before the database ends it, so that a stopped holder frees the rows that it
     * has locked. By default it is 30 seconds, or what is left of the lease if that is longer.
     *
     * @throws IllegalArgumentException unless it is from a second to a day
     */
    public Fence withIdleTimeout(Duration timeout) {
        return new Fence(database, FencedTransaction.checkIdleTimeout(timeout));
    }

    /**
     * Runs the work in a transaction, on one connection that it borrows, and commits. If anything throws, it rolls back.
     *
     * @param held the open handle of any lock but a semaphore
     * @return what the work returned
     * @throws io.holdfast.LockLostException if the lock was lost, or a later holder has begun
     * @throws io.holdfast.LockUnavailableException if the hold is older than rows that have been pruned, and Redis did not
     *     confirm it. Nothing is committed
     * @throws SQLException from the work or the database; also if that is not supported, or the table cannot be created
     * @throws IllegalArgumentException if the handle is a semaphore's permit
     */
    public <T extends @Nullable Object> T transact(LockHandle held, FencedWork<T> work) throws SQLException {
        try (Connection connection = database.getConnection()) {
            return run(held, connection, work);
        }
    }

    /**
     * As {@link #transact(LockHandle, FencedWork)}, for a caller that has a connection already. It borrows no other, and leaves
     * this one open.
     *
     * @throws IllegalStateException if the connection is not in auto-commit mode, and so may be in a transaction
     */
    public <T extends @Nullable Object> T transact(LockHandle held, Connection connection, FencedWork<T> work)
            throws SQLException {
        if (!connection.getAutoCommit()) {
            throw new IllegalStateException(
                    "A fence begins and commits its own transaction, but this connection may be "
                            + "in one. End that, and call setAutoCommit(true) first.");
        }
        return run(held, connection, work);
    }

    private <T extends @Nullable Object> T run(LockHandle held, Connection connection, FencedWork<T> work)
            throws SQLException {
        Duration idle = FencedTransaction.idleTimeout(idleTimeout, held);
        RaisedFence raised = FencedTransaction.raiseAhead(connection, held, idle);
        try (FencedTransaction transaction = new FencedTransaction(connection, idle)) {
            return Transactions.run(connection, () -> {
                transaction.limitIdleTime();
                T result = work.run(withoutCommit(connection));
                transaction.check(List.of(raised));
                return result;
            });
        } catch (SQLException failure) {
            FencedTransaction.throwIfLost(held, failure);
            throw failure;
        }
    }

    /** A commit by the work would bypass the check. */
    private static Connection withoutCommit(Connection connection) {
        InvocationHandler calls = (proxy, method, arguments) -> {
            String name = method.getName();
            if (name.equals("commit") || (name.equals("setAutoCommit") && (boolean) arguments[0])) {
                throw new IllegalStateException(
                        "Fenced work must not commit. The fence does that when the work returns.");
            }
            try {
                return name.equals("equals") ? proxy == arguments[0] : method.invoke(connection, arguments);
            } catch (InvocationTargetException failure) {
                throw failure.getCause();
            }
        };
        return (Connection)
                Proxy.newProxyInstance(Fence.class.getClassLoader(), new Class<?>[] {Connection.class}, calls);
    }
}
