package io.holdfast.spring;

import io.holdfast.LockHandle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The locks that protect what the current thread is doing. */
final class ThreadLocks {
    private static final ThreadLocal<Deque<InvocationLock>> RUNNING = new ThreadLocal<>();

    private ThreadLocks() {}

    static @Nullable Object runUnder(InvocationLock hold, MethodInvocation call) throws Throwable {
        Deque<InvocationLock> running = RUNNING.get();
        if (running == null) {
            running = new ArrayDeque<>(2);
            RUNNING.set(running);
        }
        running.push(hold);
        LockHandle outer = CurrentLock.replace(hold.handle());
        try {
            return call.proceed();
        } finally {
            CurrentLock.replace(outer);
            running.pop();
            if (running.isEmpty()) {
                RUNNING.remove();
            }
        }
    }

    static @Nullable InvocationLock innermost() {
        Deque<InvocationLock> running = RUNNING.get();
        return running == null ? null : running.peek();
    }

    /** Whether the methods that are running have locked all of this already. */
    static boolean runsUnder(LockTarget target) {
        Deque<InvocationLock> running = RUNNING.get();
        return running != null
                && target.paths().stream()
                        .allMatch(path ->
                                running.stream().anyMatch(hold -> hold.target().covers(path)));
    }

    /** The locks of the methods that are running, and those that the current transaction keeps. */
    static List<InvocationLock> all() {
        Deque<InvocationLock> running = RUNNING.get();
        List<InvocationLock> holds = running == null ? new ArrayList<>() : new ArrayList<>(running);
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
                if (each instanceof InvocationLock kept) {
                    holds.add(kept);
                }
            }
        }
        return holds;
    }
}
