package io.holdfast.jdbc.internal;

import io.holdfast.internal.util.Text;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Optional;

/** Makes sure that a database can have a fence, and has its table. */
public final class Schema {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private Schema() {}

    /** The connection must be in no transaction, which MariaDB would commit at a {@code CREATE TABLE}. */
    public static void createIfMissing(Connection connection) throws SQLException {
        FenceTable table = new FenceTable(connection, dialectOf(connection), TIMEOUT);
        // It looks first, because even CREATE TABLE IF NOT EXISTS needs the right to create.
        if (exists(table)) {
            return;
        }
        try {
            Transactions.run(connection, () -> {
                table.create();
                // The table may have been there all along, closed to this user.
                return table.floor();
            });
        } catch (SQLException failure) {
            // On PostgreSQL, the second of two instances that create it at once fails.
            if (!exists(table)) {
                throw missing(table.dialect(), failure);
            }
        }
    }

    static Dialect dialectOf(Connection connection) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        Optional<Dialect> dialect = Dialect.of(database);
        if (dialect.isEmpty()) {
            throw new SQLFeatureNotSupportedException("A fence needs PostgreSQL, MariaDB or H2, but the database is "
                    + Text.quote(database.getDatabaseProductName()) + ".");
        }
        return dialect.get();
    }

    static SQLException missing(Dialect dialect, SQLException cause) {
        return new SQLException(
                "The fence's table is missing or closed to this user, and could not be created. Run this, and grant "
                        + "SELECT, INSERT, UPDATE and DELETE on it: " + dialect.createTable(),
                cause.getSQLState(),
                cause);
    }

    private static boolean exists(FenceTable table) throws SQLException {
        try {
            Transactions.run(table.connection(), table::floor);
            return true;
        } catch (SQLException failure) {
            if (FenceTable.isMissingOrClosed(failure)) {
                return false;
            }
            throw failure;
        }
    }
}
