package io.holdfast.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The statements of one fenced transaction.
 *
 * @param <T> the result
 */
@FunctionalInterface
public interface FencedWork<T extends @Nullable Object> {

    /** Reads and writes on this connection. It must not commit, roll back or close it: to roll back, throw. */
    T run(Connection connection) throws SQLException;
}
