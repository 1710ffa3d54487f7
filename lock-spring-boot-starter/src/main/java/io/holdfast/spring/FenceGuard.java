package io.holdfast.spring;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.hibernate.JDBCException;
import org.hibernate.Session;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Follows the transactions of one manager, and has each pass its fences last before it commits. */
final class FenceGuard implements TransactionExecutionListener {
    private final AbstractPlatformTransactionManager manager;
    private final AtomicBoolean prepared = new AtomicBoolean();

    FenceGuard(AbstractPlatformTransactionManager manager) {
        this.manager = manager;
    }

    /** Null unless the manager is guarded, and runs its transactions on one JDBC connection each. */
    static @Nullable FenceGuard of(@Nullable TransactionManager manager) {
        if (manager instanceof AbstractPlatformTransactionManager platform) {
            for (TransactionExecutionListener listener : platform.getTransactionExecutionListeners()) {
                if (listener instanceof FenceGuard guard && guard.findDatabase() != null) {
                    return guard;
                }
            }
        }
        return null;
    }

    static DataAccessException translate(SQLException failure) {
        String task = "Fencing";
        DataAccessException known = new SQLExceptionSubclassTranslator().translate(task, null, failure);
        // Spring's message for bad grammar would leave out the database's own.
        return known != null && !String.valueOf(failure.getSQLState()).startsWith("42")
                ? known
                : new UncategorizedSQLException(task, null, failure);
    }

    /** True once, so that a database that is down delays the start once, and not for each method. */
    boolean isFirstToPrepare() {
        return !prepared.getAndSet(true);
    }

    DataSource database() {
        return Objects.requireNonNull(findDatabase());
    }

    /** Whether a transaction is bound to the thread. One stays bound while the callbacks that follow its end run. */
    boolean hasTransaction() {
        if (!TransactionSynchronizationManager.hasResource(database())) {
            return false;
        }
        DefaultTransactionDefinition ifAny =
                new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_SUPPORTS);
        ifAny.setReadOnly(true);
        TransactionStatus status = manager.getTransaction(ifAny);
        boolean bound = status.hasTransaction();
        manager.commit(status);
        return bound;
    }

    /** Outside a transaction, uses the connection that the thread may have, and otherwise borrows one. */
    void useConnection(ConnectionUse use) {
        try {
            if (OptionalLibraries.JPA && OptionalLibraries.HIBERNATE && Hibernate.useOpenSession(manager, use)) {
                return;
            }
            if (TransactionSynchronizationManager.hasResource(database())) {
                Connection bound = DataSourceUtils.getConnection(database());
                try {
                    use.accept(bound);
                } finally {
                    DataSourceUtils.releaseConnection(bound, database());
                }
                return;
            }
            try (Connection borrowed = database().getConnection()) {
                use.accept(borrowed);
            }
        } catch (SQLException failure) {
            throw translate(failure);
        }
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        DataSource database = findDatabase();
        if (failure == null
                && database != null
                && transaction.isNewTransaction()
                && TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.getResource(database) instanceof ConnectionHolder connection) {
            OpenTransaction.begun(database, connection, transaction.isReadOnly());
        }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        DataSource database = findDatabase();
        if (database == null || !transaction.isNewTransaction() || transaction.isReadOnly()) {
            return;
        }
        OpenTransaction open = OpenTransaction.current(database);
        if (open != null) {
            open.check();
        } else if (!FencedCall.running().isEmpty()) {
            throw new IllegalStateException("A fenced method's transaction cannot be checked: its manager has "
                    + "synchronization turned off, or a JpaDialect that does not show the JDBC connection.");
        }
    }

    private @Nullable DataSource findDatabase() {
        if (manager instanceof DataSourceTransactionManager jdbc) {
            return jdbc.getDataSource();
        }
        return OptionalLibraries.JPA ? Jpa.databaseOf(manager) : null;
    }

    interface ConnectionUse {
        void accept(Connection connection) throws SQLException;
    }

    private static final class Jpa {
        static @Nullable DataSource databaseOf(TransactionManager manager) {
            return manager instanceof JpaTransactionManager jpa ? jpa.getDataSource() : null;
        }
    }

    private static final class Hibernate {
        /** The session of open-in-view may have a connection, and the method's transaction will use that session. */
        static boolean useOpenSession(TransactionManager manager, ConnectionUse use) throws SQLException {
            if (!(manager instanceof JpaTransactionManager jpa
                    && TransactionSynchronizationManager.getResource(
                                    Objects.requireNonNull(jpa.getEntityManagerFactory()))
                            instanceof EntityManagerHolder open
                    && open.getEntityManager().getDelegate() instanceof Session session)) {
                return false;
            }
            try {
                session.doWork(connection -> {
                    // Without auto-commit, the session's reads have begun a transaction.
                    if (!connection.getAutoCommit()) {
                        connection.commit();
                    }
                    use.accept(connection);
                });
                return true;
            } catch (JDBCException failure) {
                throw failure.getSQLException();
            }
        }
    }
}
