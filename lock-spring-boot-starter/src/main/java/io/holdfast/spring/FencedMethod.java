package io.holdfast.spring;

import io.holdfast.jdbc.internal.FencedTransaction;
import io.holdfast.jdbc.internal.Schema;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.util.function.SingletonSupplier;

/** What {@link Locked#fenced} adds to a method: it raises the fence before the method reads. {@link FenceGuard} checks it. */
final class FencedMethod {
    private static final Logger LOG = LoggerFactory.getLogger(FencedMethod.class);

    private static final Set<Integer> ALWAYS_IN_TRANSACTION = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRED,
            TransactionDefinition.PROPAGATION_REQUIRES_NEW,
            TransactionDefinition.PROPAGATION_MANDATORY,
            TransactionDefinition.PROPAGATION_NESTED);

    private final LockedMethod locked;
    private final BeanFactory beans;
    private final SingletonSupplier<Setting> setting;

    /** Looks for no bean yet, since a transaction manager may be made after the method's bean. */
    FencedMethod(LockedMethod locked, Method method, Class<?> beanClass, BeanFactory beans) {
        this.locked = locked;
        this.beans = beans;
        this.setting = SingletonSupplier.of(() -> findSetting(method, beanClass));
    }

    /** Refuses a method that cannot be fenced. Creates the table now, because that cannot be done in a caller's transaction. */
    void prepare() {
        FenceGuard guard = setting.obtain().guard();
        if (guard.isFirstToPrepare()) {
            createTable(guard.database());
        }
    }

    private void createTable(DataSource database) {
        Connection connection;
        try {
            connection = database.getConnection();
        } catch (SQLException | IllegalStateException unavailable) {
            // It may be down, or be a router that knows its target only during a call.
            LOG.warn(
                    "The fence's table could not be looked for at start-up. The first call will do that.", unavailable);
            return;
        }
        try (connection) {
            Schema.createIfMissing(connection);
        } catch (SQLException failure) {
            throw new IllegalStateException(
                    locked.refusal(String.valueOf(failure.getMessage())).getMessage(), failure);
        }
    }

    @Nullable
    Object run(InvocationLock hold, @Nullable Object[] arguments, Body body) throws Throwable {
        Duration idleTimeout = FencedTransaction.idleTimeout(setting.obtain().idleTimeout(), hold.handle());
        FencedCall call = FencedCall.running().stream()
                .filter(outer -> outer.covers(hold.target(), locked.mode()))
                .findFirst()
                .orElseGet(() -> new FencedCall(hold, locked.mode(), idleTimeout));
        try {
            raise(call, hold, arguments);
            return call.run(body);
        } catch (TransactionException | DataAccessException failure) {
            FencedTransaction.throwIfLost(hold.handle(), failure);
            throw failure;
        }
    }

    /** A thread that is in a transaction cannot have one for the fence alone without a second connection. */
    private void raise(FencedCall call, InvocationLock hold, @Nullable Object[] arguments) {
        FenceGuard guard = setting.obtain().guard();
        OpenTransaction open = OpenTransaction.current(guard.database());
        if (open == null && !guard.hasTransaction()) {
            if (!call.raisedAhead().containsKey(guard.database())) {
                OpenTransaction.refuseSelfDeadlock(guard.database(), call);
                guard.useConnection(connection -> call.raisedAhead()
                        .put(
                                guard.database(),
                                FencedTransaction.raiseAhead(connection, call.handle(), call.idleTimeout())));
            }
        } else if (!locked.joinsTransaction()) {
            if (!ThreadLocks.runsUnder(hold.target())) {
                call.afterLateRaise(
                        () -> ThreadSessions.refuseStaleArguments(hold.handle().name(), arguments, beans));
            }
        } else if (open != null) {
            open.join(call);
        } else {
            throw locked.refusal("it would join a transaction that has ended, whose commit cannot be checked. "
                    + "After a commit, use REQUIRES_NEW.");
        }
    }

    private Setting findSetting(Method method, Class<?> beanClass) {
        TransactionAttribute transaction = beans.getBeanProvider(TransactionAttributeSource.class).stream()
                .map(source -> source.getTransactionAttribute(method, beanClass))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        if (transaction == null
                || transaction.isReadOnly()
                || !ALWAYS_IN_TRANSACTION.contains(transaction.getPropagationBehavior())) {
            throw locked.refusal("a fence guards a commit, but the method may run without a transaction that writes. "
                    + "Make it @Transactional, and not read-only.");
        }
        FenceGuard guard;
        try {
            guard = OptionalLibraries.JDBC
                    ? FenceGuard.of(new ManagerLookup(beans).find(transaction, beanClass))
                    : null;
        } catch (BeansException ambiguous) {
            throw locked.refusal(String.valueOf(ambiguous.getMessage()));
        }
        if (guard == null) {
            throw locked.refusal("a fence needs a transaction manager bean for JDBC or JPA, on a DataSource.");
        }
        return new Setting(
                guard, beans.getBean(HoldfastProperties.class).fence().idleTimeout());
    }

    interface Body {
        @Nullable
        Object run() throws Throwable;
    }

    private record Setting(FenceGuard guard, @Nullable Duration idleTimeout) {}
}
