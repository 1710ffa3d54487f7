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
        entries.push(lock.acquireThroughInterrupts(Nanos.FOREVER).orElseThrow());
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        refuseSelfDeadlock();
        entries.push(lock.acquire(Nanos.FOREVER));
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
        LockHandle handle = entries.pop(lock.name());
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
        handle.ifPresent(entries::push);
        return handle.isPresent();
    }

    private void refuseSelfDeadlock() {
        if (!options.isReentrant() && entries.has(lock.name())) {
            throw lock.selfDeadlock();
        }
    }

    /** Each thread's open handles. They are the client's, so that any view of a name can unlock what another locked. */
    static final class Entries {
        @SuppressWarnings("ThreadLocalUsage") // One per client, and removed whenever a thread holds nothing.
        private final ThreadLocal<Map<String, Deque<LockHandle>>> byName = ThreadLocal.withInitial(HashMap::new);

        void push(LockHandle handle) {
            byName.get()
                    .computeIfAbsent(handle.name(), name -> new ArrayDeque<>(2))
                    .push(handle);
        }

        boolean has(String name) {
            boolean found = byName.get().containsKey(name);
            removeIfEmpty();
            return found;
        }

        @Nullable
        LockHandle pop(String name) {
            Deque<LockHandle> handles = byName.get().get(name);
            LockHandle latest = handles == null ? null : handles.pop();
            if (handles != null && handles.isEmpty()) {
                byName.get().remove(name);
            }
            removeIfEmpty();
            return latest;
        }

        private void removeIfEmpty() {
            if (byName.get().isEmpty()) {
                byName.remove();
            }
        }
    }
}
