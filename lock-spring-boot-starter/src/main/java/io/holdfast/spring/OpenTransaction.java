package io.holdfast.spring;

import io.holdfast.LockHandle;
import io.holdfast.internal.util.Text;
import io.holdfast.jdbc.internal.FencedTransaction;
import io.holdfast.jdbc.internal.RaisedFence;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A database transaction that this thread has begun and not ended, with the fences that it must pass to commit. */
final class OpenTransaction implements TransactionSynchronization {
    /** It includes those that are suspended, which Spring does not show. */
    private static final ThreadLocal<List<OpenTransaction>> OPEN = new ThreadLocal<>();

    private final DataSource database;
    private final ConnectionHolder connection;
    private final boolean readOnly;
    private final Map<FencedCall, RaisedFence> fences = new LinkedHashMap<>();

    /** The names whose rows it has locked, by raising their fence itself. */
    private final Set<String> lockedRoots = new HashSet<>();

    private @Nullable FencedTransaction fenced;
    private @Nullable RuntimeException refusal;

    private OpenTransaction(DataSource database, ConnectionHolder connection, boolean readOnly) {
        this.database = database;
        this.connection = connection;
        this.readOnly = readOnly;
    }

    /** Never throws, since Spring would leave the transaction open. A refusal is kept for the commit. */
    static void begun(DataSource database, ConnectionHolder connection, boolean readOnly) {
        OpenTransaction transaction = new OpenTransaction(database, connection, readOnly);
        TransactionSynchronizationManager.registerSynchronization(transaction);
        if (OPEN.get() == null) {
            OPEN.set(new ArrayList<>(2));
        }
        all().add(transaction);
        try {
            List<FencedCall> calls = FencedCall.running();
            if (!readOnly && !calls.isEmpty()) {
                transaction.add(calls, FencedTransaction::raiseAtStart);
                calls.forEach(FencedCall::raisedLate);
            }
        } catch (RuntimeException refused) {
            transaction.refusal = refused;
        }
    }

    /** The one that statements on this database would join. */
    static @Nullable OpenTransaction current(DataSource database) {
        Object bound = TransactionSynchronizationManager.getResource(database);
        return all().stream()
                .filter(each -> each.connection.equals(bound))
                .findFirst()
                .orElse(null);
    }

    /** Has a call that joins this transaction fence it. */
    void join(FencedCall call) {
        if (readOnly) {
            throw new IllegalStateException("The fence of lock "
                    + Text.quote(call.handle().name()) + " cannot be raised in the caller's read-only transaction.");
        }
        if (!fences.containsKey(call)) {
            add(List.of(call), FencedTransaction::raiseMidway);
        }
    }

    /** Throws unless it may commit. */
    void check() {
        if (refusal != null) {
            throw refusal;
        }
        try {
            if (fenced != null) {
                fenced.check(fences.values());
            }
        } catch (SQLException failure) {
            throw FenceGuard.translate(failure);
        }
    }

    /** First, so that the application's own callbacks find this transaction ended. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void afterCommit() {
        afterCompletion(STATUS_COMMITTED);
    }

    @Override
    public void afterCompletion(int status) {
        List<OpenTransaction> open = all();
        if (!open.remove(this)) {
            return;
        }
        if (open.isEmpty()) {
            OPEN.remove();
        }
        if (fenced != null) {
            fenced.close();
        }
    }

    private void add(List<FencedCall> calls, Raise raise) {
        calls.forEach(call -> refuseSelfDeadlock(database, call));
        try {
            FencedTransaction transaction = fenced != null
                    ? fenced
                    : new FencedTransaction(
                            connection.getConnection(), calls.get(0).idleTimeout());
            fenced = transaction;
            List<FencedCall> late = new ArrayList<>();
            for (FencedCall call : calls) {
                RaisedFence ahead = call.raisedAhead().get(database);
                if (ahead == null) {
                    late.add(call);
                    lockedRoots.addAll(call.roots());
                } else {
                    fences.put(call, ahead);
                }
            }
            if (late.isEmpty()) {
                transaction.limitIdleTime();
                return;
            }
            List<RaisedFence> raised =
                    raise.in(transaction, late.stream().map(FencedCall::handle).toList());
            for (int index = 0; index < late.size(); index++) {
                fences.put(late.get(index), raised.get(index));
            }
        } catch (SQLException failure) {
            // The database may have rolled back what came before, so a caller that catches this must not commit the
            // rest.
            refusal = FenceGuard.translate(failure);
            throw refusal;
        }
    }

    /** Throws if a suspended transaction of this thread has locked a row that the call needs. */
    static void refuseSelfDeadlock(DataSource database, FencedCall call) {
        OpenTransaction current = current(database);
        for (OpenTransaction other : all()) {
            if (!other.equals(current)
                    && other.database.equals(database)
                    && call.roots().stream().anyMatch(other.lockedRoots::contains)) {
                throw new IllegalStateException(
                        "The fence of lock " + Text.quote(call.handle().name())
                                + " is locked by a suspended transaction of this thread, so a new one would wait for itself. "
                                + "Call the fenced method outside a transaction, or do without REQUIRES_NEW.");
            }
        }
    }

    private static List<OpenTransaction> all() {
        List<OpenTransaction> open = OPEN.get();
        return open == null ? new ArrayList<>(0) : open;
    }

    private interface Raise {
        List<RaisedFence> in(FencedTransaction transaction, List<LockHandle> holders) throws SQLException;
    }
}
