package io.holdfast.reactor;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.conformance.NonBlockingConformance;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class ReactorConformanceTest extends NonBlockingConformance {
    @Override
    protected LockBackend connect(Topology topology) {
        return JedisBackend.connect(topology);
    }

    @Override
    protected <T> CompletableFuture<T> call(
            Executor eventLoop,
            List<DistributedLock> nested,
            Duration maxWait,
            Function<LockHandle, CompletableFuture<T>> work) {
        Mono<T> call = ReactorLocks.currentLock().flatMap(held -> Mono.fromFuture(work.apply(held)));
        for (int index = nested.size() - 1; index >= 0; index--) {
            Mono<T> inner = call;
            call = ReactorLocks.withLock(nested.get(index), maxWait, held -> inner);
        }
        return call.subscribeOn(Schedulers.fromExecutor(eventLoop)).toFuture();
    }
}
