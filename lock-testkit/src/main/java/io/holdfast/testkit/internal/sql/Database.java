package io.holdfast.testkit.internal.sql;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** One database of a test. The JDBC URL includes the login. Each call has a connection of its own. */
public record Database(String url) {

    /** The same address and login for R2DBC, which takes no login in the query. */
    public String r2dbcUrl() {
        return url.replaceFirst("jdbc:(\\w+)://(.*)\\?user=([^&]*)&password=([^&]*).*", "r2dbc:$1://$3:$4@$2");
    }

    /** Runs one statement, or several with semicolons between them. */
    public void execute(String sql) {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException failure) {
            throw new IllegalStateException(sql, failure);
        }
    }

    /** The first column of the first row. */
    public long number(String query) {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        } catch (SQLException failure) {
            throw new IllegalStateException(query, failure);
        }
    }

    public boolean isMariaDb() {
        return url.startsWith("jdbc:mariadb:");
    }

    /** Whether any transaction in this database waits for a row. */
    public boolean hasRowWaiter() {
        // MariaDB's own table of transactions is a cache, which is not refreshed while somebody polls it.
        String waiters = isMariaDb()
                ? "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND id <> connection_id() "
                        + "AND command <> 'Sleep' AND time_ms > 500"
                : "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        return number(waiters) > 0;
    }
}
