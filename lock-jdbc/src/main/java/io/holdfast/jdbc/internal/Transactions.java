package io.holdfast.jdbc.internal;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Runs a transaction on a connection that is in none, and leaves the connection's auto-commit mode as it was. */
public final class Transactions {
    private Transactions() {}

    public static <T extends @Nullable Object> T run(Connection connection, Body<T> body) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(false);
        T result;
        try {
            result = body.run();
            connection.commit();
        } catch (Throwable failure) {
            try {
                connection.rollback();
                // Only after a rollback, because this commits whatever is open.
                connection.setAutoCommit(autoCommit);
            } catch (SQLException broken) {
                failure.addSuppressed(broken);
            }
            throw failure;
        }
        connection.setAutoCommit(autoCommit);
        return result;
    }

    /** What runs between the beginning and the commit. */
    public interface Body<T extends @Nullable Object> {
        T run() throws SQLException;
    }
}
