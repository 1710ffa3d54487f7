package io.holdfast.spring;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockException;
import io.holdfast.LockObserver;
import io.holdfast.LockTimeoutException;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Text;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Runs one call of a {@link Locked} method under its lock. */
final class LockedInterceptor implements MethodInterceptor {
    private final LockedMethods methods;
    private final Supplier<LockClient> client;
    private final Supplier<HoldfastProperties> defaults;
    private final BeanFactory beans;

    /** Takes suppliers, because Spring creates advice before it can create ordinary beans. */
    LockedInterceptor(
            LockedMethods methods,
            Supplier<LockClient> client,
            Supplier<HoldfastProperties> defaults,
            BeanFactory beans) {
        this.beans = beans;
        this.methods = methods;
        this.client = client;
        this.defaults = defaults;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        LockedMethod method =
                methods.get(call.getMethod(), ClassUtils.getUserClass(Objects.requireNonNull(call.getThis())));
        return switch (method.style()) {
            case BLOCKING -> invokeBlocking(method, call);
            case STAGE -> invokeStaged(method, call);
            case MONO, FLUX, SUSPEND -> ReactiveInvocation.invoke(method, call, client.get(), defaults.get());
        };
    }

    static IllegalStateException snapshotRefusal(DistributedLock lock) {
        return new IllegalStateException("Lock " + Text.quote(lock.name()) + " would protect nothing: the caller's "
                + "transaction is repeatable read or serializable, so it would not see what the last holder wrote. "
                + "Lock the method that begins the transaction, or use READ_COMMITTED or REQUIRES_NEW.");
    }

    private @Nullable Object invokeBlocking(LockedMethod method, MethodInvocation call) throws Throwable {
        InvocationLock hold;
        try {
            hold = acquire(method, call);
        } catch (LockTimeoutException busy) {
            return method.whenBusy().apply(busy);
        }
        try (hold) {
            FencedMethod fence = method.fence();
            Object result = fence == null
                    ? proceed(hold, call)
                    : fence.run(hold, call.getArguments(), () -> proceed(hold, call));
            method.checkResult(result);
            return result;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the caller's future.
    private @Nullable Object invokeStaged(LockedMethod method, MethodInvocation call) throws Throwable {
        InvocationLock hold;
        try {
            hold = acquire(method, call);
        } catch (LockTimeoutException busy) {
            return stageForBusy(method, busy);
        } catch (LockException refused) {
            return CompletableFuture.failedFuture(refused);
        }
        CompletionStage<?> work;
        try {
            work = (CompletionStage<?>) proceed(hold, call);
        } catch (Throwable failure) {
            try (hold) {
                throw failure;
            }
        }
        if (work == null) {
            hold.close();
            return null;
        }
        // The caller gets a separate future. Cancelling the work's own would complete it, and so release the lock while
        // the work still ran.
        CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
        work.whenComplete((value, failure) ->
                hold.closeAsync().whenComplete((released, loss) -> settle(outcome, value, failure, loss)));
        return outcome;
    }

    @SuppressWarnings("try") // The scope only has to be open.
    private @Nullable Object proceed(InvocationLock hold, MethodInvocation call) throws Throwable {
        ThreadSessions.refresh(hold.handle().name(), call.getArguments());
        // A caller that runs under the same lock may pass on what it has read and changed there.
        if (!ThreadLocks.runsUnder(hold.target())) {
            ThreadSessions.refuseStaleArguments(hold.handle().name(), call.getArguments(), beans);
        }
        try (LockObserver.Scope scope = hold.handle().openScope()) {
            return ThreadLocks.runUnder(hold, call);
        }
    }

    private InvocationLock acquire(LockedMethod method, MethodInvocation call) throws InterruptedException {
        LockTarget target = method.targetFor(call.getArguments());
        DistributedLock lock = method.lockFor(target, client.get(), defaults.get());
        if (ThreadLocks.all().stream().anyMatch(hold -> hold.blocks(target, method.mode()))) {
            throw new IllegalStateException("Lock " + Text.quote(lock.name()) + " would wait for itself: this thread "
                    + "or its transaction holds it, and a method that returns a CompletionStage is not reentrant.");
        }
        if (!ThreadLocks.runsUnder(target) && ThreadSessions.readsFromSnapshot() && method.joinsTransaction()) {
            throw snapshotRefusal(lock);
        }
        if (!ThreadLocks.runsUnder(target)) {
            ThreadSessions.releaseIdleConnections();
        }
        try {
            return InvocationLock.begin(
                    lock.acquire(method.maxWait(defaults.get())), target, method, method.lease(defaults.get()));
        } catch (InterruptedException interrupt) {
            if (ReflectionUtils.declaresException(call.getMethod(), InterruptedException.class)) {
                throw interrupt;
            }
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupt.getMessage(), interrupt);
        }
    }

    private static CompletableFuture<@Nullable Object> stageForBusy(LockedMethod method, LockTimeoutException busy) {
        try {
            return CompletableFuture.completedFuture(method.whenBusy().apply(busy));
        } catch (Exception failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    private static void settle(
            CompletableFuture<@Nullable Object> outcome,
            @Nullable Object value,
            @Nullable Throwable failure,
            @Nullable Throwable loss) {
        if (failure != null) {
            if (loss != null) {
                Futures.unwrap(failure).addSuppressed(Futures.unwrap(loss));
            }
            outcome.completeExceptionally(failure);
        } else if (loss != null) {
            outcome.completeExceptionally(Futures.unwrap(loss));
        } else {
            outcome.complete(value);
        }
    }
}
