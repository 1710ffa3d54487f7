package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.internal.util.Errors;
import io.holdfast.internal.util.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A lock under {@link Lock}'s contract, which has no handles: the view keeps them for each thread. */
final class LockView implements Lock {
    private final DistributedLock lock;
    private final Acquire<RuntimeException> uninterruptibly;
    private final KeyClaims claims;
    private final LockOptions options;
    private final Entries entries;

    /** {@code uninterruptibly} waits for the lock through any interrupt, which no public method does. */
    LockView(
            DistributedLock threadOwned,
            Acquire<RuntimeException> uninterruptibly,
            KeyClaims claims,
            LockOptions options,
            Entries entries) {
        this.lock = threadOwned;
        this.uninterruptibly = uninterruptibly;
        this.claims = claims;
        this.options = options;
        this.entries = entries;
    }

    @Override
    public void lock() {
        take(uninterruptibly);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        take(() -> lock.tryAcquire(Nanos.FOREVER));
    }

    @Override
    public boolean tryLock() {
        return tryToTake(lock::tryAcquire);
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return tryToTake(() -> lock.tryAcquire(Duration.ofNanos(Math.max(0, unit.toNanos(time)))));
    }

    @Override
    public void unlock() {
        LockHandle handle = entries.latest(claims);
        if (handle == null) {
            throw new IllegalMonitorStateException(
                    "Lock " + Text.quote(lock.name()) + " was not locked through asLock() by this thread.");
        }
        try {
            handle.close();
        } finally {
            entries.pop(claims);
        }
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A distributed lock has no conditions.");
    }

    /** As with the JDK's locks, a try that the thread's own holds rule out is false. */
    private <E extends Exception> boolean tryToTake(Acquire<E> acquire) throws E {
        try {
            return take(acquire);
        } catch (Reentry.SelfDeadlockException wouldWaitForItself) {
            return false;
        }
    }

    private <E extends Exception> boolean take(Acquire<E> acquire) throws E {
        if (!options.isReentrant() && !claims.isPermit() && entries.latest(claims) != null) {
            throw Reentry.notReentrant(lock.name());
        }
        if (!(acquire.run().orElse(null) instanceof GrantHandle handle)) {
            return false;
        }
        try {
            entries.push(claims, handle);
            return true;
        } catch (Error interrupted) {
            handle.requester.ended = true;
            Errors.occurred = true;
            throw interrupted;
        }
    }

    interface Acquire<E extends Exception> {
        Optional<LockHandle> run() throws E;
    }

    /** Each thread's open handles. They are the client's, so that any view of a lock can unlock what another locked. */
    static final class Entries {
        @SuppressWarnings("ThreadLocalUsage") // One per client, and removed whenever a thread holds nothing.
        private final ThreadLocal<Map<KeyClaims, Deque<LockHandle>>> byClaims = ThreadLocal.withInitial(HashMap::new);

        void push(KeyClaims claims, LockHandle handle) {
            byClaims.get()
                    .computeIfAbsent(claims, absent -> new ArrayDeque<>(2))
                    .push(handle);
        }

        @Nullable
        LockHandle latest(KeyClaims claims) {
            Deque<LockHandle> handles = byClaims.get().get(claims);
            removeIfEmpty();
            return handles == null ? null : handles.peek();
        }

        void pop(KeyClaims claims) {
            byClaims.get().computeIfPresent(claims, (same, handles) -> {
                handles.pop();
                return handles.isEmpty() ? null : handles;
            });
            removeIfEmpty();
        }

        private void removeIfEmpty() {
            if (byClaims.get().isEmpty()) {
                byClaims.remove();
            }
        }
    }
}
