package io.holdfast.reactor;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.internal.scope.LockScope;
import io.holdfast.internal.util.Checks;
import io.holdfast.reactor.internal.LockedFlux;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Runs a {@code Mono} or {@code Flux} under a lock, and blocks no thread.
 *
 * <p>Each subscription takes the lock, starts the work on a pool thread, and releases the lock when the work
 * has completed, failed or been cancelled. Completion and errors are signalled after the release. If the lock is lost, the
 * work is cancelled and the subscriber gets {@link io.holdfast.LockLostException}. A lock that is not granted fails as {@link
 * DistributedLock#acquireAsync} does.
 *
 * <p>The lock is not reentrant: work that asks for a lock which {@linkplain DistributedLock#overlaps overlaps} its own gets
 * {@link IllegalStateException} at once.
 */
public final class ReactorLocks {
    private ReactorLocks() {}

    /** The work's value is emitted after the release, and only if the lock was held throughout. */
    public static <T> Mono<T> withLock(
            DistributedLock lock, Duration maxWait, Function<? super LockHandle, ? extends Mono<T>> work) {
        return withLockMany(lock, maxWait, work).singleOrEmpty();
    }

    /** The work's elements are emitted as they come. A slow subscriber keeps the lock for longer. */
    public static <T> Flux<T> withLockMany(
            DistributedLock lock, Duration maxWait, Function<? super LockHandle, ? extends Publisher<T>> work) {
        Objects.requireNonNull(lock, "lock");
        Checks.notNegative("wait", maxWait);
        Objects.requireNonNull(work, "work");
        return new LockedFlux<>(outer -> LockScope.acquire(lock, maxWait, outer), scope -> work.apply(scope.handle()));
    }

    /**
     * The handle of the innermost lock in the subscriber's context, from this class or from {@code @Locked}. Do not close it.
     * It fails with {@link IllegalStateException} if there is none.
     */
    public static Mono<LockHandle> currentLock() {
        return Mono.deferContextual(context -> Mono.just(LockScope.handleOf(LockedFlux.scopeIn(context))));
    }
}
