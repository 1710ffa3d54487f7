package io.holdfast.kotlin

import io.holdfast.DistributedLock
import io.holdfast.LockHandle
import io.holdfast.LockLostException
import io.holdfast.internal.scope.LockScope
import kotlin.time.Duration
import kotlin.time.toJavaDuration
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.cancel
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.future.await
import kotlinx.coroutines.withContext

/**
 * Runs [work] under the lock, and blocks no thread.
 *
 * The lock is held until the work and the coroutines that it launches have ended, with their `finally` blocks if they
 * are cancelled. A lock that is not granted within [maxWait] fails as [DistributedLock.acquireAsync] does.
 *
 * @throws LockLostException if the lock was lost. The work is cancelled as soon as that is known.
 * @throws IllegalStateException if an enclosing call holds a lock that [overlaps][DistributedLock.overlaps] this one
 */
public suspend fun <T> DistributedLock.withLock(maxWait: Duration, work: suspend CoroutineScope.(LockHandle) -> T): T {
    val scope = acquireScope(maxWait)
    val outcome = runCatching {
        withContext(currentCoroutineContext().additionsFor(scope)) {
            val handle = scope.handle()
            handle.onLost { cause ->
                val loss = LockLostException(handle.name(), handle.token(), cause)
                cancel(CancellationException(loss.message, loss))
            }
            handle.ensureHeld()
            work(handle)
        }
    }
    val loss = withContext(NonCancellable) { runCatching { scope.release().await() }.exceptionOrNull() }
    val failure = outcome.exceptionOrNull()
    if (loss != null && (failure == null || failure is CancellationException)) {
        // A caller that has been cancelled must stay so. An exception would fail its parent.
        currentCoroutineContext().ensureActive()
        throw loss
    }
    if (loss != null && failure !is LockLostException) {
        failure?.addSuppressed(loss)
    }
    return outcome.getOrThrow()
}

/**
 * The handle of the innermost lock in this coroutine's context, from [withLock] or from `@Locked`. Do not close it.
 *
 * @throws IllegalStateException if there is none
 */
public suspend fun currentLock(): LockHandle = LockScope.handleOf(currentCoroutineContext().lockScope())

private suspend fun DistributedLock.acquireScope(maxWait: Duration): LockScope {
    currentCoroutineContext().ensureActive()
    val request = LockScope.acquire(this, maxWait.toJavaDuration(), currentCoroutineContext().lockScope())
    try {
        return request.await()
    } catch (cancelled: CancellationException) {
        // A coroutine that is cancelled between the grant and its next turn on a thread never sees the grant.
        request.cancel(false)
        request.thenAccept { it.release() }
        throw cancelled
    }
}
