package io.holdfast.reactor.internal;

import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.internal.scope.LockScope;
import io.holdfast.internal.util.Futures;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Work under a lock that each subscription takes. {@code Flux.usingWhen} would not do: it drops a lock that is granted
 * during a cancellation, and releases while the work is still running on another thread.
 */
public final class LockedFlux<T> extends Flux<T> {
    private final Function<@Nullable LockScope, CompletableFuture<LockScope>> acquire;
    private final Function<LockScope, Publisher<T>> work;
    private final Supplier<CompletableFuture<?>> awaitStop;

    /** {@code acquire} is given the enclosing scope, and answers as {@link LockScope#acquire} does. */
    public LockedFlux(
            Function<@Nullable LockScope, CompletableFuture<LockScope>> acquire,
            Function<LockScope, Publisher<T>> work) {
        this(acquire, work, () -> CompletableFuture.completedFuture(null));
    }

    /** {@code awaitStop} is called once the work has ended or been cancelled, and the release waits for its future. */
    public LockedFlux(
            Function<@Nullable LockScope, CompletableFuture<LockScope>> acquire,
            Function<LockScope, Publisher<T>> work,
            Supplier<CompletableFuture<?>> awaitStop) {
        this.acquire = acquire;
        this.work = work;
        this.awaitStop = awaitStop;
    }

    public static @Nullable LockScope scopeIn(ContextView context) {
        return context.getOrDefault(LockScope.class, null);
    }

    @Override
    public void subscribe(CoreSubscriber<? super T> subscriber) {
        // A loss is signalled from another thread than the work's elements.
        new Call(Operators.serialize(subscriber)).start();
    }

    /** One subscription. */
    private final class Call extends Operators.DeferredSubscription implements CoreSubscriber<T> {
        private final CoreSubscriber<? super T> downstream;
        private final AtomicBoolean ended = new AtomicBoolean();
        private final CompletableFuture<Void> stopped = new CompletableFuture<>();

        /**
         * The release waits for this to reach zero. One count lasts until the work has ended, one until it has been
         * subscribed to, and one for each request under way, because synchronous work runs inside those calls.
         */
        private final AtomicInteger unfinished = new AtomicInteger(2);

        private volatile boolean cancelledByDownstream;
        private volatile @Nullable CompletableFuture<LockScope> acquiring;
        private volatile @Nullable LockScope scope;
        private volatile @Nullable Subscription upstream;
        private volatile @Nullable Throwable failure;

        Call(CoreSubscriber<? super T> downstream) {
            this.downstream = downstream;
        }

        void start() {
            downstream.onSubscribe(this);
            if (cancelledByDownstream) {
                return;
            }
            CompletableFuture<LockScope> request = Futures.calling(() -> acquire.apply(scopeIn(currentContext())));
            acquiring = request;
            if (cancelledByDownstream) {
                request.cancel(false);
            }
            Thread subscribing = Thread.currentThread();
            Futures.then(request, granted -> startWorkOff(subscribing, granted), this::signal);
        }

        /** A quick grant arrives on the subscribing thread. Work that blocks would then stall an event loop now and then. */
        private void startWorkOff(Thread subscribing, LockScope granted) {
            if (!subscribing.equals(Thread.currentThread())) {
                startWork(granted);
                return;
            }
            try {
                Schedulers.boundedElastic().schedule(() -> startWork(granted));
            } catch (RejectedExecutionException full) {
                cancelWork(full);
                startWork(granted);
            }
        }

        private void startWork(LockScope granted) {
            scope = granted;
            try {
                if (!ended.get()) {
                    LockHandle handle = granted.handle();
                    handle.onLost(cause -> cancelWork(new LockLostException(handle.name(), handle.token(), cause)));
                    handle.ensureHeld();
                    Flux.defer(() -> work.apply(granted))
                            .contextWrite(context -> context.put(LockScope.class, granted))
                            .subscribe((Subscriber<T>) this);
                }
            } catch (RuntimeException | Error thrown) {
                // Reactor throws the errors that it calls fatal, and does not signal them.
                cancelWork(thrown);
            } finally {
                finishOne();
            }
        }

        @Override
        public Context currentContext() {
            return downstream.currentContext();
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            upstream = subscription;
            set(subscription);
        }

        @Override
        public void onNext(T element) {
            if (ended.get()) {
                Operators.onDiscard(element, currentContext());
            } else {
                downstream.onNext(element);
            }
        }

        @Override
        public void onError(Throwable error) {
            if (ended.compareAndSet(false, true)) {
                failure = error;
                finishOne();
            } else if (!(error instanceof LockLostException)) {
                Operators.onErrorDropped(error, currentContext());
            }
        }

        @Override
        public void onComplete() {
            if (ended.compareAndSet(false, true)) {
                finishOne();
            }
        }

        @Override
        public void request(long count) {
            if (unfinished.getAndUpdate(now -> now == 0 ? 0 : now + 1) > 0) {
                try {
                    super.request(count);
                } catch (RuntimeException | Error thrown) {
                    cancelWork(thrown);
                } finally {
                    finishOne();
                }
            }
        }

        @Override
        public void cancel() {
            cancelledByDownstream = true;
            cancelWork(null);
            CompletableFuture<LockScope> request = acquiring;
            if (request != null) {
                request.cancel(false);
            }
        }

        private void cancelWork(@Nullable Throwable reason) {
            if (ended.compareAndSet(false, true)) {
                failure = reason;
                try {
                    LockScope granted = scope;
                    if (granted != null) {
                        granted.keepOuterScopesUntil(stopped);
                    }
                    super.cancel();
                    // The superclass would wait for the first request to return, which for an endless source is never.
                    Subscription subscription = upstream;
                    if (subscription != null) {
                        subscription.cancel();
                    }
                } finally {
                    finishOne();
                }
            }
        }

        private void finishOne() {
            if (unfinished.decrementAndGet() == 0) {
                Futures.then(
                        Futures.afterwards(awaitStop.get(), this::release),
                        released -> signal(failure),
                        this::signalLoss);
            }
        }

        private CompletableFuture<Void> release() {
            try {
                return Objects.requireNonNull(scope).release();
            } finally {
                stopped.complete(null);
            }
        }

        /** As in a try with resources, the work's own failure comes first. */
        private void signalLoss(Throwable loss) {
            Throwable first = failure;
            if (first != null && !(first instanceof LockLostException)) {
                first.addSuppressed(loss);
            }
            signal(first == null ? loss : first);
        }

        private void signal(@Nullable Throwable error) {
            if (cancelledByDownstream) {
                return;
            }
            if (error == null) {
                downstream.onComplete();
            } else {
                downstream.onError(error);
            }
        }
    }
}
