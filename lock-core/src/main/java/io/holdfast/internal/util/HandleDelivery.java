package io.holdfast.internal.util;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Passes the handle of an asynchronous acquire on to another future, or closes it. A restart of the client keeps every lock that
 * has been granted, so from then on an Error must be handled here.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends in the recipient.
public final class HandleDelivery {
    private HandleDelivery() {}

    /** Asks for the lock on behalf of {@code recipient}. Cancelling that withdraws the request. */
    public static <T> void acquire(
            DistributedLock lock, Duration maxWait, Function<LockHandle, T> wrap, CompletableFuture<T> recipient) {
        CompletableFuture<LockHandle> acquired = lock.acquireAsync(maxWait);
        try {
            recipient.whenComplete((value, failure) -> acquired.cancel(false));
            acquired.whenComplete((handle, refusal) -> {
                try {
                    if (refusal != null) {
                        recipient.completeExceptionally(refusal);
                    } else if (!recipient.complete(wrap.apply(handle))) {
                        handle.closeAsync();
                    }
                } catch (Error interrupted) {
                    abandon(acquired, recipient, interrupted);
                }
            });
        } catch (Error interrupted) {
            abandon(acquired, recipient, interrupted);
            throw interrupted;
        }
    }

    /** Fails the recipient and gives the lock back, unless the recipient has its value already. */
    private static void abandon(
            CompletableFuture<LockHandle> acquired, CompletableFuture<?> recipient, Throwable cause) {
        recipient.completeExceptionally(cause);
        if (recipient.isCompletedExceptionally()) {
            acquired.cancel(false);
            acquired.thenAccept(LockHandle::closeAsync);
        }
    }
}
