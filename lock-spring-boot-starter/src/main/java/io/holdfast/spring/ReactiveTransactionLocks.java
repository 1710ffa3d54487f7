package io.holdfast.spring;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.internal.scope.LockScope;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Text;
import io.holdfast.reactor.internal.LockedFlux;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/** The locks that a reactive transaction keeps until it has ended. It rolls back if one of them is lost before the commit. */
final class ReactiveTransactionLocks implements TransactionSynchronization {
    private static final Duration SHORTEST_LEASE = Duration.ofMillis(10);

    private final TransactionContext context;

    /** Shared with the transactions that this one has suspended, whose locks it cannot wait for either. Guards all state. */
    private final Map<Call, CompletableFuture<LockScope>> calls;

    private final Map<LockHandle, LockScope> kept = new HashMap<>();
    private boolean ended;

    /** A subscription to a {@link Locked} method inside the transaction. */
    record Call(LockedMethod method, LockTarget target, DistributedLock lock, CompletableFuture<Void> stopped) {
        boolean covers(Call other) {
            return other.target.paths().stream().allMatch(target::covers)
                    && (method.mode() != Locked.Mode.READ || other.method.mode() == Locked.Mode.READ);
        }
    }

    @SuppressWarnings("unchecked")
    private ReactiveTransactionLocks(TransactionContext context) {
        this.context = context;
        this.calls = (Map<Call, CompletableFuture<LockScope>>)
                context.getResources().computeIfAbsent(Call.class, key -> new HashMap<>());
    }

    /** Those of the subscriber's transaction. Null if it has none. */
    static @Nullable ReactiveTransactionLocks ofCaller(ContextView subscriber) {
        return of(subscriber, null);
    }

    /** Has the subscriber's transaction, if it is seen for the first time, keep the locks under which it has begun. */
    static void keepEnclosingLocks(ContextView subscriber) {
        of(subscriber, LockedFlux.scopeIn(subscriber));
    }

    private static @Nullable ReactiveTransactionLocks of(ContextView subscriber, @Nullable LockScope keepIfNew) {
        TransactionContext context = subscriber.getOrDefault(TransactionContext.class, null);
        if (context == null) {
            return null;
        }
        synchronized (context) {
            var synchronizations = context.getSynchronizations();
            // A transaction still counts as active in its own afterCompletion, where it has no synchronizations.
            if (synchronizations == null || !context.isActualTransactionActive()) {
                return null;
            }
            for (TransactionSynchronization each : synchronizations) {
                if (each instanceof ReactiveTransactionLocks known) {
                    return known;
                }
            }
            ReactiveTransactionLocks locks = new ReactiveTransactionLocks(context);
            synchronizations.add(locks);
            if (keepIfNew != null) {
                keepIfNew.withOuterScopes().forEach(locks::keep);
            }
            return locks;
        }
    }

    /** As {@link LockScope#acquire}, but a call takes over the lock that an earlier one has left to the transaction. */
    CompletableFuture<LockScope> acquire(Call call, Duration maxWait, @Nullable LockScope outer) {
        synchronized (calls) {
            calls.values()
                    .removeIf(request -> request.isDone()
                            && (request.isCompletedExceptionally()
                                    || !request.join().isOpen()));
            List<Call> earlier = calls.keySet().stream()
                    .filter(each -> each.lock().overlaps(call.lock()))
                    .toList();
            LockScope reused = earlier.isEmpty() ? null : takeOver(earlier.get(0), call, outer);
            if (reused != null) {
                return CompletableFuture.completedFuture(reused);
            }
            refuseSnapshot(call);
            CompletableFuture<LockScope> request = LockScope.acquire(call.lock(), maxWait, outer);
            calls.put(call, request);
            return request;
        }
    }

    /** Null if the earlier call's lock has just been released. */
    private @Nullable LockScope takeOver(Call earlier, Call call, @Nullable LockScope outer) {
        if (!earlier.stopped().isDone() || !earlier.covers(call)) {
            throw new IllegalStateException("Lock " + Text.quote(call.lock().name()) + " would wait for its own "
                    + "transaction, which keeps it for a call that is still running or has locked less. "
                    + "Make the calls one after another, or lock the method that begins the transaction.");
        }
        CompletableFuture<LockScope> request = Objects.requireNonNull(calls.remove(earlier));
        calls.put(new Call(earlier.method(), earlier.target(), earlier.lock(), call.stopped()), request);
        return request.join().retainWithin(outer);
    }

    private void refuseSnapshot(Call call) {
        Integer isolation = context.getCurrentTransactionIsolationLevel();
        if (isolation != null
                && isolation >= TransactionDefinition.ISOLATION_REPEATABLE_READ
                && call.method().joinsTransaction()) {
            throw LockedInterceptor.snapshotRefusal(call.lock());
        }
    }

    void keep(LockScope scope) {
        synchronized (calls) {
            if (!ended && !kept.containsKey(scope.handle()) && scope.retain()) {
                kept.put(scope.handle(), scope);
            }
        }
    }

    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
        return Flux.defer(() -> Flux.fromIterable(keptScopes()))
                .map(LockScope::handle)
                .flatMap(handle -> readOnly ? Mono.fromRunnable(handle::ensureHeld) : confirm(handle))
                .then();
    }

    /** Asks Redis, which may know of a loss that the client does not. That call blocks. */
    private static Mono<Object> confirm(LockHandle handle) {
        return Mono.fromRunnable(() -> {
                    Duration left = handle.remaining();
                    InvocationLock.confirm(handle, left.compareTo(SHORTEST_LEASE) < 0 ? SHORTEST_LEASE : left);
                })
                .subscribeOn(Schedulers.boundedElastic());
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
        return Mono.fromFuture(() -> {
            synchronized (calls) {
                ended = true;
            }
            return CompletableFuture.allOf(keptScopes().stream()
                    .map(scope -> scope.releaseAtOnce().exceptionally(loss -> {
                        if (status != STATUS_ROLLED_BACK) {
                            InvocationLock.warnOfLateLoss(Futures.unwrap(loss));
                        }
                        return null;
                    }))
                    .toArray(CompletableFuture<?>[]::new));
        });
    }

    private List<LockScope> keptScopes() {
        synchronized (calls) {
            return new ArrayList<>(kept.values());
        }
    }
}
