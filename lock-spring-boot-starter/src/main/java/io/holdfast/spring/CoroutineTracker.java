package io.holdfast.spring;

import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;
import kotlinx.coroutines.future.FutureKt;
import kotlinx.coroutines.reactor.ReactorContext;
import org.jspecify.annotations.Nullable;

/**
 * Finds the coroutines of one call of a suspend function, so that its lock can wait for their {@code finally} blocks. Spring
 * runs each proxied suspend function in a coroutine without a parent, and gives no sign when a cancelled one has ended.
 */
final class CoroutineTracker {
    private final Set<Job> running = ConcurrentHashMap.newKeySet();

    /** Replaces the continuation, which is the last argument. Spring takes the function's context from it. */
    @SuppressWarnings("unchecked")
    void addTo(@Nullable Object[] arguments) {
        Continuation<Object> caller = (Continuation<Object>) Objects.requireNonNull(arguments[arguments.length - 1]);
        CoroutineContext context = caller.getContext().plus(new Observer());
        arguments[arguments.length - 1] = new Continuation<>() {
            @Override
            public CoroutineContext getContext() {
                return context;
            }

            @Override
            public void resumeWith(Object result) {
                caller.resumeWith(result);
            }
        };
    }

    /** A coroutine that is still active after the work has ended was detached from it on purpose, and is not awaited. */
    CompletableFuture<Void> awaitCancelled() {
        return CompletableFuture.allOf(running.stream()
                .filter(Job::isCancelled)
                .map(job -> FutureKt.asCompletableFuture(job).exceptionally(cancelled -> Unit.INSTANCE))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Kotlin calls it whenever a coroutine that has inherited it is about to run on a thread. */
    private final class Observer extends AbstractCoroutineContextElement implements ThreadContextElement<Unit> {
        /** Each has a key of its own, so that a nested call's does not replace it. */
        Observer() {
            super(new CoroutineContext.Key<Observer>() {});
        }

        @Override
        public Unit updateThreadContext(CoroutineContext context) {
            Job job = context.get(Job.Key);
            if (job != null && running.add(job)) {
                job.invokeOnCompletion(failure -> {
                    running.remove(job);
                    return Unit.INSTANCE;
                });
                // An operator's executeAndAwait runs its block in a new coroutine, even if the operator is no bean.
                ReactorContext reactor = context.get(ReactorContext.Key);
                if (reactor != null) {
                    ReactiveTransactionLocks.keepEnclosingLocks(reactor.getContext());
                }
            }
            return Unit.INSTANCE;
        }

        @Override
        public void restoreThreadContext(CoroutineContext context, Unit state) {}
    }
}
