package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.HandleDelivery;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asynchronous work under a lock. The caller's future is no part of the chain that closes the handle, so it cannot break that. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends in the caller's future.
public final class LockedStage {
    private LockedStage() {}

    /** The chain is built before the lock is asked for, so that an Error in building it leaves nothing behind. */
    public static <T> CompletableFuture<T> run(
            DistributedLock lock, Duration maxWait, Function<? super LockHandle, ? extends CompletionStage<T>> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        CompletableFuture<LockHandle> granted = new CompletableFuture<>();
        granted.<T>thenCompose(held -> result.isDone() ? result : start(held, work))
                .handle((value, failure) -> finish(granted, value, failure, result))
                .thenCompose(finished -> finished)
                .whenComplete((done, error) -> {
                    if (error != null) {
                        granted.thenAccept(LockHandle::closeAsync);
                        result.completeExceptionally(Futures.unwrap(error));
                    }
                });
        result.whenComplete((value, failure) -> granted.cancel(false));
        HandleDelivery.acquire(lock, maxWait, held -> held, granted);
        return result;
    }

    /** It calls nothing once the work has begun, since an Error there would close the lock under the work. */
    private static <T> CompletionStage<T> start(
            LockHandle held, Function<? super LockHandle, ? extends CompletionStage<T>> work) {
        CompletionStage<T> stage = work.apply(held);
        if (stage == null) {
            throw new NullPointerException("The work returned null instead of a stage.");
        }
        return stage;
    }

    /** As in a try with resources, the work's own failure comes first. */
    private static <T> CompletableFuture<Boolean> finish(
            CompletableFuture<LockHandle> granted, T value, @Nullable Throwable failure, CompletableFuture<T> result) {
        return granted.thenCompose(LockHandle::closeAsync).handle((closed, loss) -> {
            if (failure == null) {
                return loss == null ? result.complete(value) : result.completeExceptionally(Futures.unwrap(loss));
            }
            Throwable first = Futures.unwrap(failure);
            if (loss != null && !granted.isCompletedExceptionally()) {
                first.addSuppressed(Futures.unwrap(loss));
            }
            return result.completeExceptionally(first);
        });
    }
}
