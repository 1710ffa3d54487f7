package io.holdfast.kotlin

import io.holdfast.DistributedLock
import io.holdfast.LockHandle
import io.holdfast.Topology
import io.holdfast.lettuce.LettuceBackend
import io.holdfast.spi.LockBackend
import io.holdfast.testkit.conformance.NonBlockingConformance
import java.time.Duration
import java.util.concurrent.CompletableFuture
import java.util.concurrent.Executor
import java.util.function.Function
import kotlin.time.toKotlinDuration
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.asCoroutineDispatcher
import kotlinx.coroutines.future.await
import kotlinx.coroutines.future.future

class CoroutineConformanceTest : NonBlockingConformance() {
    override fun connect(topology: Topology): LockBackend = LettuceBackend.connect(topology)

    override fun <T : Any> call(
        eventLoop: Executor,
        nested: List<DistributedLock>,
        maxWait: Duration,
        work: Function<LockHandle, CompletableFuture<T>>,
    ): CompletableFuture<T> {
        suspend fun under(locks: List<DistributedLock>): T =
            if (locks.isEmpty()) work.apply(currentLock()).await()
            else locks.first().withLock(maxWait.toKotlinDuration()) { under(locks.drop(1)) }

        return CoroutineScope(eventLoop.asCoroutineDispatcher()).future { under(nested) }
    }
}
