package io.holdfast.jdbc.internal;

import static java.util.stream.Collectors.joining;

import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.stream.Stream;

/** The SQL that differs between the databases. */
enum Dialect {
    POSTGRESQL {
        /** A row that the condition leaves alone is still locked. */
        @Override
        String upsert(int rows) {
            return "INSERT INTO holdfast_fence AS f (%s) VALUES %s ON CONFLICT (id) DO UPDATE SET %s, raised_at = excluded.raised_at WHERE %s"
                    .formatted(
                            COLUMNS,
                            repeat(ROW, rows),
                            eachToken(", ", "# = GREATEST(f.#, excluded.#)"),
                            eachToken(" OR ", "f.# < excluded.#"));
        }

        @Override
        Optional<String> limitIdleTime(Duration limit) {
            return Optional.of(("SELECT set_config('#', '%1$s', true) "
                            + "WHERE current_setting('#')::interval NOT BETWEEN '1 ms' AND '%1$s ms'")
                    .replace("#", "idle_in_transaction_session_timeout")
                    .formatted(limit.toMillis()));
        }
    },

    MARIADB {
        /** From 11.6 on, InnoDB would refuse a row that a compatible holder has changed since the snapshot. */
        private static final String LATEST = "/*M!101108 SET STATEMENT innodb_snapshot_isolation = OFF FOR */ ";

        /** Other engines lock no rows. */
        @Override
        String createTable() {
            return super.createTable() + " ENGINE = InnoDB";
        }

        @Override
        String upsert(int rows) {
            return LATEST
                    + "INSERT INTO holdfast_fence (%s) VALUES %s ON DUPLICATE KEY UPDATE %s, raised_at = VALUES(raised_at)"
                            .formatted(COLUMNS, repeat(ROW, rows), eachToken(", ", "# = GREATEST(#, VALUES(#))"));
        }

        /** A scan of a small table would lock the rows of other names. */
        @Override
        String lockRows(int rows) {
            return LATEST + super.lockRows(rows).replace(" WHERE ", " FORCE INDEX (PRIMARY) WHERE ");
        }

        @Override
        Optional<String> limitIdleTime(Duration limit) {
            return Optional.of("SET @holdfast_idle = @@#, # = IF(@@# BETWEEN 1 AND %1$s, @@#, %1$s)"
                    .replace("#", "idle_transaction_timeout")
                    .formatted(limit.plusMillis(999).toSeconds()));
        }

        @Override
        Optional<String> restoreIdleTime() {
            return Optional.of("SET idle_transaction_timeout = @holdfast_idle");
        }
    },

    H2 {
        @Override
        String upsert(int rows) {
            return ("MERGE INTO holdfast_fence f USING (VALUES %2$s) n (%1$s) ON f.id = n.id "
                            + "WHEN MATCHED THEN UPDATE SET %3$s, raised_at = n.raised_at "
                            + "WHEN NOT MATCHED THEN INSERT (%1$s) VALUES (n.id, %4$s, n.generation, n.raised_at)")
                    .formatted(
                            COLUMNS,
                            repeat("(CAST(? AS VARCHAR), " + repeat("CAST(? AS BIGINT)", 6) + ")", rows),
                            eachToken(", ", "# = GREATEST(f.#, n.#)"),
                            eachToken(", ", "n.#"));
        }

        @Override
        Optional<String> limitIdleTime(Duration limit) {
            return Optional.empty();
        }

        @Override
        Optional<String> readCommitted() {
            return Optional.empty();
        }
    };

    static final String COLUMNS = "id, x_token, s_token, ix_token, is_token, generation, raised_at";

    private static final String ROW = "(?, ?, ?, ?, ?, ?, ?)";

    /** Empty if the database is none of these. MySQL's driver shows MariaDB only in the version. */
    static Optional<Dialect> of(DatabaseMetaData database) throws SQLException {
        return switch (database.getDatabaseProductName()) {
            case "PostgreSQL" -> Optional.of(POSTGRESQL);
            case "H2" -> Optional.of(H2);
            default ->
                Optional.of(database.getDatabaseProductVersion())
                        .filter(version -> version.contains("MariaDB"))
                        .map(version -> MARIADB);
        };
    }

    String createTable() {
        return "CREATE TABLE IF NOT EXISTS holdfast_fence (id VARCHAR(64) PRIMARY KEY, %s, generation BIGINT NOT NULL, raised_at BIGINT NOT NULL)"
                .formatted(eachToken(", ", "# BIGINT NOT NULL"));
    }

    /** Inserts rows in the order given, or raises the tokens of those that exist, and locks them all. */
    abstract String upsert(int rows);

    /** A locking read, since a plain one may show a snapshot. */
    String lockRows(int rows) {
        return "SELECT %s FROM holdfast_fence WHERE id IN (%s) FOR UPDATE".formatted(COLUMNS, repeat("?", rows));
    }

    /** Has the server end the transaction when its client falls silent. A stricter limit of the session stays. */
    abstract Optional<String> limitIdleTime(Duration limit);

    /** Empty if the limit ends with the transaction. */
    Optional<String> restoreIdleTime() {
        return Optional.empty();
    }

    /** Sets the level of one transaction, as its first statement. */
    Optional<String> readCommitted() {
        return Optional.of("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }

    private static String repeat(String item, int times) {
        return String.join(", ", Collections.nCopies(times, item));
    }

    /** Repeats the text for each column of tokens, with its name in place of {@code #}. */
    private static String eachToken(String separator, String text) {
        return Stream.of("x_token", "s_token", "ix_token", "is_token")
                .map(column -> text.replace("#", column))
                .collect(joining(separator));
    }
}
