package io.holdfast.shedlock;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockOptions;
import io.holdfast.LockUnavailableException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.support.LockException;

/**
 * Gives ShedLock the plain lock of each task's name, with {@code lockAtLeastFor} as its {@linkplain LockOptions#withMinHold minimum
 * hold}. Thread-safe, and any thread may unlock.
 *
 * <p>The lock is renewed for as long as the task runs. A task that outlasts {@code lockAtMostFor} is reported as a {@linkplain
 * LockOptions#withLongHoldThreshold long hold} and keeps its lock, because a second run beside it is what ShedLock is there to prevent.
 * {@code lockAtMostFor} still limits the lease, and so how long a dead instance keeps the lock.
 */
public final class HoldfastLockProvider implements ExtensibleLockProvider {
    /** An ordinary pause would cost a running task any shorter lease. */
    private static final Duration SHORTEST_LEASE = Duration.ofSeconds(1);

    /** The shortest that {@link LockOptions#withMinHold} takes. */
    private static final Duration SHORTEST_MIN_HOLD = Duration.ofMillis(100);

    private final LockClient locks;
    private final LockOptions options;

    /** With {@link LockOptions#defaults()}. It does not close the client. */
    public HoldfastLockProvider(LockClient locks) {
        this(locks, LockOptions.defaults());
    }

    /** The options may set the longest lease, and a {@linkplain LockOptions#withMaxHold maximum hold} that ends a stuck task's lock. */
    public HoldfastLockProvider(LockClient locks, LockOptions options) {
        this.locks = Objects.requireNonNull(locks, "locks");
        this.options = options.withReentrant(false);
    }

    /**
     * For the deploy that moves from another provider: a task runs only if it gets the locks of both, and so excludes the instances
     * that have either.
     */
    public LockProvider alongside(LockProvider previous) {
        Objects.requireNonNull(previous, "previous");
        return task -> previous.lock(task).flatMap(first -> LockPair.complete(first, () -> lock(task)));
    }

    /**
     * Empty if another instance has the lock.
     *
     * @throws LockException if Redis could not decide
     */
    @Override
    public Optional<SimpleLock> lock(LockConfiguration task) {
        Duration atMost = Collections.max(List.of(task.getLockAtMostFor(), SHORTEST_LEASE));
        Duration atLeast = task.getLockAtLeastFor();
        LockOptions own = options.withLease(Lease.renewing(
                        Collections.min(List.of(atMost, options.lease().duration()))))
                .withMinHold(atLeast.isZero() ? atLeast : Collections.max(List.of(atLeast, SHORTEST_MIN_HOLD)))
                .withLongHoldThreshold(atMost);
        try {
            return locks.lock(task.getName(), own).tryAcquire().map(held -> new TaskLock(task, held));
        } catch (LockUnavailableException unavailable) {
            throw TaskLock.forShedLock(unavailable);
        }
    }
}
