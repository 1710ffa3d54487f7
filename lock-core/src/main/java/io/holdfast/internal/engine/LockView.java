package io.holdfast.internal.engine;

import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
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
    private final NamedLock lock;
    private final LockOptions options;
    private final Entries entries;

    LockView(NamedLock threadOwned, LockOptions options, Entries entries) {
        this.lock = threadOwned;
        this.options = options;
        this.entries = entries;
    }

    @Override
    public void lock() {
        refuseSelfDeadlock();
        keep(lock.acquireThroughInterrupts(Nanos.FOREVER).orElseThrow());
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        refuseSelfDeadlock();
        keep(lock.acquire(Nanos.FOREVER));
    }

    @Override
    public boolean tryLock() {
        refuseSelfDeadlock();
        return keep(lock.tryAcquire());
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        refuseSelfDeadlock();
        return keep(lock.tryAcquire(Duration.ofNanos(Math.max(0, unit.toNanos(time)))));
    }

    @Override
    public void unlock() {
        LockHandle handle = entries.pop(lock.target());
        if (handle == null) {
            throw new IllegalMonitorStateException(
                    "Lock " + Text.quote(lock.name()) + " was not locked through asLock() by this thread.");
        }
        handle.close();
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A distributed lock has no conditions.");
    }

    private boolean keep(Optional<LockHandle> handle) {
        handle.ifPresent(this::keep);
        return handle.isPresent();
    }

    private void keep(LockHandle handle) {
        entries.push(lock.target(), handle);
    }

    private void refuseSelfDeadlock() {
        if (!options.isReentrant() && entries.has(lock.target())) {
            throw Reentry.notReentrant(lock.name());
        }
    }

    /** Each thread's open handles. They are the client's, so that any view of a lock can unlock what another locked. */
    static final class Entries {
        @SuppressWarnings("ThreadLocalUsage") // One per client, and removed whenever a thread holds nothing.
        private final ThreadLocal<Map<Target, Deque<LockHandle>>> byTarget = ThreadLocal.withInitial(HashMap::new);

        void push(Target target, LockHandle handle) {
            byTarget.get()
                    .computeIfAbsent(target, absent -> new ArrayDeque<>(2))
                    .push(handle);
        }

        boolean has(Target target) {
            boolean found = byTarget.get().containsKey(target);
            removeIfEmpty();
            return found;
        }

        @Nullable
        LockHandle pop(Target target) {
            Deque<LockHandle> handles = byTarget.get().get(target);
            LockHandle latest = handles == null ? null : handles.pop();
            if (handles != null && handles.isEmpty()) {
                byTarget.get().remove(target);
            }
            removeIfEmpty();
            return latest;
        }

        private void removeIfEmpty() {
            if (byTarget.get().isEmpty()) {
                byTarget.remove();
            }
        }
    }
}
