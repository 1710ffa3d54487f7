package io.holdfast.shedlock;

import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockUnavailableException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import net.javacrumbs.shedlock.core.AbstractSimpleLock;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.support.LockException;

/** A handle as ShedLock sees it. */
final class TaskLock extends AbstractSimpleLock {
    /** Even an extension that asks for no time must learn from Redis whether the lock is still there. */
    private static final Duration SHORTEST_EXTENSION = Duration.ofMillis(10);

    private final LockHandle held;

    /**
     * Its timer refers to the handle until {@code lockAtMostFor} is over. ShedLock lets a caller drop a lock and leave it to run out, and a
     * handle that is garbage-collected would end sooner.
     */
    private final CompletableFuture<LockHandle> reference;

    TaskLock(LockConfiguration task, LockHandle held) {
        super(task);
        this.held = held;
        this.reference = new CompletableFuture<LockHandle>()
                .completeOnTimeout(held, TimeUnit.MILLISECONDS.convert(task.getLockAtMostFor()), TimeUnit.MILLISECONDS);
    }

    static LockException forShedLock(io.holdfast.LockException failure) {
        return new LockException(String.valueOf(failure.getMessage()), failure);
    }

    @Override
    protected void doUnlock() {
        // Only a normal completion is sure to cancel the timer.
        reference.complete(held);
        try {
            held.close();
        } catch (LockLostException lost) {
            throw forShedLock(lost);
        }
    }

    /** The lock is renewed anyway, so only the new {@code lockAtLeastFor} concerns Redis. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The empty result tells of the loss.
    protected Optional<SimpleLock> doExtend(LockConfiguration longer) {
        try {
            if (longer.getLockAtLeastFor().isZero()) {
                held.extend(SHORTEST_EXTENSION);
            } else {
                held.extendMinHold(Collections.max(List.of(longer.getLockAtLeastFor(), SHORTEST_EXTENSION)));
            }
        } catch (LockLostException lost) {
            // ShedLock allows no unlock after an extension, even one that has failed.
            reference.complete(held);
            held.closeAsync();
            return Optional.empty();
        } catch (LockUnavailableException unavailable) {
            throw forShedLock(unavailable);
        }
        reference.complete(held);
        return Optional.of(new TaskLock(longer, held));
    }
}
