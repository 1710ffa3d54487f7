package io.holdfast.spring;

import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockUnavailableException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The lock of one call of a {@link Locked} method. It is released when both the call and its caller's transaction have
 * ended.
 */
final class InvocationLock implements TransactionSynchronization, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(InvocationLock.class);

    private final LockHandle handle;
    private final LockTarget target;
    private final LockedMethod method;
    private final Duration lease;
    private final AtomicInteger users = new AtomicInteger(1);

    private InvocationLock(LockHandle handle, LockTarget target, LockedMethod method, Duration lease) {
        this.handle = handle;
        this.target = target;
        this.method = method;
        this.lease = lease;
    }

    static InvocationLock begin(LockHandle handle, LockTarget target, LockedMethod method, Duration lease) {
        InvocationLock hold = new InvocationLock(handle, target, method, lease);
        // A transaction still counts as active in its own afterCompletion, where nothing can be registered.
        if (TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            hold.users.incrementAndGet();
            TransactionSynchronizationManager.registerSynchronization(hold);
        }
        return hold;
    }

    LockHandle handle() {
        return handle;
    }

    LockTarget target() {
        return target;
    }

    /**
     * Whether asking for {@code wanted} would make this thread wait for itself. The client detects that only for locks
     * that belong to a thread, which those of asynchronous methods do not.
     */
    boolean blocks(LockTarget wanted, Locked.Mode mode) {
        return !method.isReentrant()
                && target.overlaps(wanted)
                && !(mode == Locked.Mode.READ && method.mode() == Locked.Mode.READ);
    }

    void confirm() {
        confirm(handle, lease);
    }

    /**
     * Renews the lock, so that the following commit has a whole lease. Throws if the lock is lost, even if so far only
     * Redis knows that, as after a failover or a forced release.
     */
    static void confirm(LockHandle handle, Duration lease) {
        try {
            handle.extend(lease);
        } catch (LockUnavailableException unanswered) {
            // Redis did not answer. It is safe to go on while the lease that it granted earlier lasts.
            handle.ensureHeld();
        }
    }

    /** Ends one use, and throws if the lock was lost. */
    @Override
    public void close() {
        if (users.decrementAndGet() == 0) {
            handle.close();
        } else {
            throwIfLost();
        }
    }

    /** As {@link #close}, for a thread that may not block. */
    CompletableFuture<Void> closeAsync() {
        return users.decrementAndGet() == 0
                ? handle.closeAsync()
                : CompletableFuture.runAsync(this::throwIfLost, Runnable::run);
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        handle.ensureHeld();
    }

    @Override
    public void afterCompletion(int status) {
        try {
            close();
        } catch (LockLostException lost) {
            if (status != STATUS_ROLLED_BACK) {
                warnOfLateLoss(lost);
            }
        }
    }

    static void warnOfLateLoss(Throwable lost) {
        LOG.warn("A lock was found lost too late to roll its transaction back.", lost);
    }

    private void throwIfLost() {
        try {
            handle.ensureHeld();
        } catch (IllegalStateException closed) {
            // The call or transaction that shared this lock has closed it meanwhile, and reports any loss itself.
        }
    }
}
