package io.holdfast.jdbc.internal;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LossCause;
import io.holdfast.internal.util.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The fence's part in one transaction. Its caller begins and ends the transaction, and then closes this. */
public final class FencedTransaction implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FencedTransaction.class);

    private static final Duration USUAL_IDLE_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LONGEST_IDLE_TIMEOUT = Duration.ofDays(1);

    /** A renewal for so short a time asks Redis, and leaves the lease as it is. */
    private static final Duration CONFIRMATION = Duration.ofMillis(100);

    private static final String SERIALIZATION_FAILURE = "40001";

    private final Connection connection;
    private final Dialect dialect;
    private final Duration idleTimeout;
    private final FenceTable table;
    private boolean mustRestore;
    private int raisedRows;

    public FencedTransaction(Connection connection, Duration idleTimeout) throws SQLException {
        this.connection = connection;
        this.dialect = Schema.dialectOf(connection);
        this.idleTimeout = idleTimeout;
        // Long enough for the database to end a stopped holder's transaction first.
        this.table = new FenceTable(connection, dialect, idleTimeout.plus(USUAL_IDLE_TIMEOUT));
    }

    public static Duration checkIdleTimeout(Duration timeout) {
        if (timeout.toSeconds() < 1 || timeout.compareTo(LONGEST_IDLE_TIMEOUT) > 0) {
            throw new IllegalArgumentException(
                    "A fence's idle timeout must be from a second to a day, but is " + timeout + ".");
        }
        return timeout;
    }

    /** By default no shorter than the lease, for which a stopped holder keeps the others out anyway. */
    public static Duration idleTimeout(@Nullable Duration chosen, LockHandle held) {
        long lease = Math.min(held.remaining().toSeconds() + 1, LONGEST_IDLE_TIMEOUT.toSeconds());
        return chosen != null ? chosen : Duration.ofSeconds(Math.max(lease, USUAL_IDLE_TIMEOUT.toSeconds()));
    }

    /** Raises the fence in a short transaction of its own, on a connection that is in none. Creates the table if need be. */
    public static RaisedFence raiseAhead(Connection connection, LockHandle held, Duration idleTimeout)
            throws SQLException {
        try {
            return raiseAlone(connection, held, idleTimeout);
        } catch (SQLException failure) {
            throwIfLost(held, failure);
            if (!FenceTable.isMissingOrClosed(failure)) {
                throw failure;
            }
            Schema.createIfMissing(connection);
            return raiseAlone(connection, held, idleTimeout);
        }
    }

    /** A holder that was stopped finds its connection closed. The loss is the reason for that, and what its caller expects. */
    public static void throwIfLost(LockHandle held, Throwable failure) {
        try {
            held.ensureHeld();
        } catch (LockLostException lost) {
            lost.addSuppressed(failure);
            throw lost;
        }
    }

    /** A stopped holder would otherwise keep the rows that it has locked, the application's too, for as long as it is stopped. */
    public void limitIdleTime() throws SQLException {
        // A limit that ends with the transaction is set each time, since a rollback to a savepoint undoes it.
        if (!mustRestore) {
            table.execute(dialect.limitIdleTime(idleTimeout));
            mustRestore = dialect.restoreIdleTime().isPresent();
        }
    }

    /**
     * Raises the fences in this transaction, which has read nothing yet. Their rows stay locked until the transaction ends.
     * It takes all the holders at once, because reading the floor for one would take a snapshot before the next had its rows.
     */
    public List<RaisedFence> raiseAtStart(List<LockHandle> holders) throws SQLException {
        // Only MariaDB takes no snapshot until after the wait for the rows.
        return dialect == Dialect.MARIADB ? raiseWithin(holders) : raiseMidway(holders);
    }

    /** As {@link #raiseAtStart}, in a transaction that may have read already. */
    public List<RaisedFence> raiseMidway(List<LockHandle> holders) throws SQLException {
        refuseSnapshot(holders.get(0));
        return raiseWithin(holders);
    }

    /** Throws unless every holder may commit. Their rows stay locked, so the commit must follow at once. */
    public void check(Collection<RaisedFence> fences) throws SQLException {
        List<LockHandle> holders = fences.stream().map(RaisedFence::held).toList();
        Map<String, Long> generations;
        try {
            generations = advance(holders);
        } catch (SQLException failure) {
            // Under a snapshot, this is all that PostgreSQL says of a row that a later holder has raised.
            if (SERIALIZATION_FAILURE.equals(failure.getSQLState())) {
                holders.forEach(held -> held.extend(CONFIRMATION));
            }
            throw failure;
        }
        for (RaisedFence fence : fences) {
            if (!generations.entrySet().containsAll(fence.generations().entrySet())) {
                fence.held().extend(CONFIRMATION);
            }
        }
    }

    /** Call it only once the transaction has ended. */
    @Override
    public void close() {
        try {
            if (mustRestore) {
                mustRestore = false;
                table.execute(dialect.restoreIdleTime());
            }
            Pruning.afterRaising(raisedRows, connection, idleTimeout);
        } catch (SQLException broken) {
            LOG.debug("The connection of a fenced transaction is no longer usable.", broken);
        }
    }

    /** Runs a whole transaction of the fence's own, in which each statement sees the latest rows. */
    <T extends @Nullable Object> T runAlone(Transactions.Body<T> body) throws SQLException {
        return Transactions.run(connection, () -> {
            table.execute(dialect.readCommitted());
            limitIdleTime();
            return body.run();
        });
    }

    private static RaisedFence raiseAlone(Connection connection, LockHandle held, Duration idleTimeout)
            throws SQLException {
        try (FencedTransaction transaction = new FencedTransaction(connection, idleTimeout)) {
            return transaction.runAlone(() -> transaction.raise(List.of(held)).get(0));
        }
    }

    private List<RaisedFence> raiseWithin(List<LockHandle> holders) throws SQLException {
        try {
            limitIdleTime();
            return raise(holders);
        } catch (SQLException failure) {
            throw FenceTable.isMissingOrClosed(failure) ? Schema.missing(dialect, failure) : failure;
        }
    }

    private List<RaisedFence> raise(List<LockHandle> holders) throws SQLException {
        Map<String, Long> generations = advance(holders);
        raisedRows += generations.size();
        // Read once the rows are locked, so that it allows for any pruning of them.
        long floor = table.floor();
        for (LockHandle held : holders) {
            if (Claim.allOf(held).stream().anyMatch(claim -> claim.key().token() < floor)) {
                held.extend(CONFIRMATION);
            }
        }
        return holders.stream().map(held -> new RaisedFence(held, generations)).toList();
    }

    /** Locks the holders' rows, stores their tokens, and throws if one is stale. Returns the generation of each row. */
    private Map<String, Long> advance(List<LockHandle> holders) throws SQLException {
        holders.forEach(LockHandle::ensureHeld);
        // Sorted, so that no two transactions wait for each other's rows.
        SortedMap<String, List<Claim>> claims = holders.stream()
                .flatMap(held -> Claim.allOf(held).stream())
                .collect(groupingBy(Claim::id, TreeMap::new, toList()));
        long generation = ThreadLocalRandom.current().nextLong();
        List<FenceRow> wanted = claims.entrySet().stream()
                .map(row -> new FenceRow(
                        row.getKey(),
                        row.getValue().stream()
                                .map(Claim::key)
                                .collect(toMap(key -> key.mode(), key -> key.token(), Math::max)),
                        generation))
                .toList();
        Map<String, Long> generations = new HashMap<>();
        for (FenceRow row : table.advance(wanted)) {
            // A snapshot on PostgreSQL can show a pruned row beside the one that has just replaced it.
            generations.merge(row.id(), row.generation(), (one, other) -> generation);
            for (Claim claim : claims.getOrDefault(row.id(), List.of())) {
                if (row.refuses(claim.key().mode(), claim.key().token())) {
                    claim.key().lose(LossCause.FENCED);
                    throw new LockLostException(
                            claim.held().name(), claim.held().token(), LossCause.FENCED);
                }
            }
        }
        return generations;
    }

    private void refuseSnapshot(LockHandle held) throws SQLException {
        if (connection.getTransactionIsolation() >= Connection.TRANSACTION_REPEATABLE_READ) {
            throw new IllegalStateException("The fence of lock " + Text.quote(held.name()) + " comes too late for a "
                    + "repeatable read or serializable transaction, which would not see the last holder's commit. "
                    + "Call the fenced method outside a transaction, or use READ_COMMITTED.");
        }
    }
}
