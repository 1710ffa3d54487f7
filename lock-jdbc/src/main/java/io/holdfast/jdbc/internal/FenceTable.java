package io.holdfast.jdbc.internal;

import io.holdfast.LockMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The statements on the table, over one connection.
 *
 * @param timeout how long a statement may wait for a row
 */
record FenceTable(Connection connection, Dialect dialect, Duration timeout) {
    /** The id of the row that has the floor. It is no hash, so no key has it. */
    private static final String FLOOR = "floor";

    /** MariaDB turns a list of a thousand into a join, which may lock other rows. */
    private static final int ROWS_PER_STATEMENT = 500;

    private static final Set<String> NO_SUCH_TABLE = Set.of("42P01", "42S02", "42S03", "42S04");
    private static final String POSTGRESQL_ACCESS_DENIED = "42501";
    private static final int MARIADB_ACCESS_DENIED = 1142;
    private static final String DUPLICATE_KEY = "23505";

    /** MariaDB does not tell a user who has no rights on a table whether it exists. */
    static boolean isMissingOrClosed(SQLException failure) {
        return NO_SUCH_TABLE.contains(String.valueOf(failure.getSQLState()))
                || POSTGRESQL_ACCESS_DENIED.equals(failure.getSQLState())
                || failure.getErrorCode() == MARIADB_ACCESS_DENIED;
    }

    /** Stores the tokens, and returns the rows as they are now, locked. All callers must give them in the order of their ids. */
    List<FenceRow> advance(List<FenceRow> rows) throws SQLException {
        List<FenceRow> stored = new ArrayList<>();
        for (List<FenceRow> some : chunks(rows)) {
            upsert(some);
            stored.addAll(query(dialect.lockRows(some.size()), idsOf(some)));
        }
        return stored;
    }

    /** No row that has been pruned had a higher token. */
    long floor() throws SQLException {
        return query("SELECT " + Dialect.COLUMNS + " FROM holdfast_fence WHERE id = ?", List.of(FLOOR)).stream()
                .mapToLong(FenceRow::highestToken)
                .sum();
    }

    /**
     * Looks at so many rows after this id and as many of the first, and deletes those that were last raised before this time and are not locked. The
     * floor rises in the same transaction, so whoever finds a row gone also finds the floor above it.
     *
     * @return how many it deleted
     */
    int prune(String after, int rows, long beforeMillis) throws SQLException {
        List<FenceRow> candidates = oldRowsAfter(after, rows, beforeMillis);
        // The lowest ids seldom come after a random one.
        candidates.addAll(oldRowsAfter("", rows, beforeMillis));
        List<FenceRow> old = new ArrayList<>();
        for (List<FenceRow> some : chunks(candidates.stream().distinct().toList())) {
            old.addAll(query(dialect.lockRows(some.size()) + " SKIP LOCKED", idsOf(some)));
        }
        // A row that differs has been raised since it was first read.
        old.retainAll(Set.copyOf(candidates));
        if (old.isEmpty()) {
            return 0;
        }
        long highest = old.stream().mapToLong(FenceRow::highestToken).max().orElseThrow();
        upsert(List.of(new FenceRow(FLOOR, Map.of(LockMode.EXCLUSIVE, highest), 0)));
        try (PreparedStatement delete = prepare("DELETE FROM holdfast_fence WHERE id = ?", List.of())) {
            for (FenceRow row : old) {
                delete.setString(1, row.id());
                delete.addBatch();
            }
            delete.executeBatch();
        }
        return old.size();
    }

    void execute(Optional<String> sql) throws SQLException {
        if (sql.isPresent()) {
            execute(sql.get(), List.of());
        }
    }

    void create() throws SQLException {
        execute(dialect.createTable(), List.of());
    }

    private List<FenceRow> oldRowsAfter(String id, int rows, long beforeMillis) throws SQLException {
        return query(
                "SELECT * FROM (SELECT %s FROM holdfast_fence WHERE id > ? ORDER BY id LIMIT %s) p WHERE raised_at < ? AND id <> ?"
                        .formatted(Dialect.COLUMNS, rows),
                List.of(id, beforeMillis, FLOOR));
    }

    private void upsert(List<FenceRow> rows) throws SQLException {
        List<Object> values = new ArrayList<>();
        for (FenceRow row : rows) {
            values.add(row.id());
            FenceRow.MODES.forEach(mode -> values.add(row.token(mode)));
            values.add(row.generation());
            values.add(System.currentTimeMillis());
        }
        for (int retries = rows.size(); ; retries--) {
            try {
                execute(dialect.upsert(rows.size()), values);
                return;
            } catch (SQLException failure) {
                // H2's MERGE fails if another transaction inserts one of the rows meanwhile.
                if (dialect != Dialect.H2 || !DUPLICATE_KEY.equals(failure.getSQLState()) || retries == 0) {
                    throw failure;
                }
            }
        }
    }

    private void execute(String sql, List<?> values) throws SQLException {
        try (PreparedStatement statement = prepare(sql, values)) {
            statement.execute();
        }
    }

    private List<FenceRow> query(String sql, List<?> values) throws SQLException {
        try (PreparedStatement statement = prepare(sql, values);
                ResultSet result = statement.executeQuery()) {
            List<FenceRow> rows = new ArrayList<>();
            while (result.next()) {
                Map<LockMode, Long> tokens = new EnumMap<>(LockMode.class);
                for (int index = 0; index < FenceRow.MODES.size(); index++) {
                    tokens.put(FenceRow.MODES.get(index), result.getLong(index + 2));
                }
                rows.add(new FenceRow(result.getString("id"), tokens, result.getLong("generation")));
            }
            return rows;
        }
    }

    private PreparedStatement prepare(String sql, List<?> values) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        try {
            // H2 would apply it to the whole session, and limits a wait for a row by itself.
            if (dialect != Dialect.H2) {
                statement.setQueryTimeout((int) timeout.toSeconds());
            }
            for (int index = 0; index < values.size(); index++) {
                statement.setObject(index + 1, values.get(index));
            }
            return statement;
        } catch (SQLException failure) {
            try (statement) {
                throw failure;
            }
        }
    }

    private static List<String> idsOf(List<FenceRow> rows) {
        return rows.stream().map(FenceRow::id).toList();
    }

    private static List<List<FenceRow>> chunks(List<FenceRow> rows) {
        List<List<FenceRow>> chunks = new ArrayList<>();
        for (int start = 0; start < rows.size(); start += ROWS_PER_STATEMENT) {
            chunks.add(rows.subList(start, Math.min(rows.size(), start + ROWS_PER_STATEMENT)));
        }
        return chunks;
    }
}
