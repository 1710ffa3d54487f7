package io.holdfast.spring;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/**
 * Rolls back a transaction whose lock was lost. It listens to the transaction managers, because a transaction that
 * begins inside a locked method does not exist yet when the lock is taken. Spring also calls a listener last before the
 * commit, after every synchronization.
 */
final class CommitGuard implements BeanPostProcessor, PriorityOrdered, TransactionExecutionListener {

    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        if (bean instanceof AbstractPlatformTransactionManager transactions) {
            // A copy, since the application may have set a list that cannot be changed.
            List<TransactionExecutionListener> listeners =
                    new ArrayList<>(transactions.getTransactionExecutionListeners());
            listeners.add(this);
            // After this one, so that JPA has flushed, and the fence's rows are locked for as short a time as can be.
            if (OptionalLibraries.JDBC) {
                listeners.add(new FenceGuard(transactions));
            }
            transactions.setTransactionExecutionListeners(listeners);
        }
        return bean;
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null && ThreadLocks.innermost() != null) {
            ThreadSessions.bypassSecondLevelCache();
        }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        boolean publishesWrites = !transaction.isReadOnly() && !transaction.isNested();
        List<InvocationLock> holds = ThreadLocks.all();
        // Flush first. JPA would otherwise write after the check below, and a write can wait for a row for longer than
        // any lease.
        if (publishesWrites
                && !holds.isEmpty()
                && transaction instanceof TransactionStatus status
                && !status.isRollbackOnly()
                && ThreadSessions.flushesAtCommit()) {
            status.flush();
        }
        Set<LockTarget> confirmed = new HashSet<>();
        for (InvocationLock hold : holds) {
            if (publishesWrites && confirmed.add(hold.target())) {
                hold.confirm();
            } else {
                hold.handle().ensureHeld();
            }
        }
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
