package io.holdfast.spring;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockTimeoutException;
import io.holdfast.internal.scope.LockScope;
import io.holdfast.reactor.internal.LockedFlux;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** One call of a {@link Locked} method whose work is a publisher. Each subscription takes the lock and then runs the method. */
final class ReactiveInvocation {
    private final LockedMethod method;
    private final ProxyMethodInvocation call;
    private final LockTarget target;
    private final DistributedLock lock;
    private final Duration maxWait;

    /** The name is found on the caller's thread, since it may use a bean that reads that thread's state. */
    private ReactiveInvocation(
            LockedMethod method, MethodInvocation call, LockClient client, HoldfastProperties defaults) {
        this.method = method;
        this.call = (ProxyMethodInvocation) call;
        this.target = method.targetFor(call.getArguments());
        this.lock = method.lockFor(target, client, defaults);
        this.maxWait = method.maxWait(defaults);
    }

    /** Returns a {@code Flux} or a {@code Mono}, which Spring awaits for a suspend function. */
    static Object invoke(LockedMethod method, MethodInvocation call, LockClient client, HoldfastProperties defaults) {
        Flux<Object> locked;
        try {
            ReactiveInvocation invocation = new ReactiveInvocation(method, call, client, defaults);
            locked = Flux.deferContextual(context -> invocation.new Run(context).underLock());
        } catch (IllegalArgumentException | IllegalStateException refused) {
            locked = Flux.error(refused);
        }
        return method.style() == CallStyle.FLUX ? locked : locked.singleOrEmpty();
    }

    /** One subscription. */
    private final class Run {
        private final @Nullable ReactiveTransactionLocks transaction;
        private final @Nullable CoroutineTracker coroutines =
                method.style() == CallStyle.SUSPEND ? new CoroutineTracker() : null;
        private final CompletableFuture<Void> stopped = new CompletableFuture<>();
        private volatile boolean granted;

        Run(ContextView subscriber) {
            transaction = ReactiveTransactionLocks.ofCaller(subscriber);
        }

        Flux<Object> underLock() {
            return new LockedFlux<>(this::acquire, this::proceed, this::awaitStop)
                    .onErrorResume(
                            LockTimeoutException.class,
                            timeout -> granted
                                    ? Mono.error(timeout)
                                    : Mono.fromCallable(() -> method.whenBusy().apply(timeout)));
        }

        private CompletableFuture<LockScope> acquire(@Nullable LockScope outer) {
            return transaction != null
                    ? transaction.acquire(
                            new ReactiveTransactionLocks.Call(method, target, lock, stopped), maxWait, outer)
                    : LockScope.acquire(lock, maxWait, outer);
        }

        @SuppressWarnings("unchecked")
        private Publisher<Object> proceed(LockScope scope) {
            granted = true;
            if (transaction != null) {
                transaction.keep(scope);
            }
            @Nullable Object[] arguments = call.getArguments().clone();
            if (coroutines != null) {
                coroutines.addTo(arguments);
            }
            try {
                // AspectJ advice further in looks for the invocation on its thread, which is no longer the caller's.
                Object work = ExposeInvocationInterceptor.INSTANCE.invoke(call.invocableClone(arguments));
                // Advice such as a cache may answer for a suspend function with a plain value.
                return coroutines != null && !(work instanceof Mono)
                        ? Mono.justOrEmpty(work)
                        : Flux.from((Publisher<Object>) Objects.requireNonNull(work, "publisher"))
                                .contextWrite(TransactionWatchingContext::of);
            } catch (Throwable failure) {
                return Mono.error(failure);
            }
        }

        private CompletableFuture<?> awaitStop() {
            CompletableFuture<Void> ending =
                    coroutines == null ? CompletableFuture.completedFuture(null) : coroutines.awaitCancelled();
            return ending.thenRun(() -> stopped.complete(null));
        }
    }
}
