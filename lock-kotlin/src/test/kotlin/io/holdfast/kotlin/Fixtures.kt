package io.holdfast.kotlin

import io.holdfast.LockHandle
import io.holdfast.LockLostException
import io.holdfast.Topology
import io.holdfast.testkit.RedisServer
import java.time.Duration
import kotlin.time.Duration.Companion.seconds
import kotlin.time.toJavaDuration
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.withContext
import org.junit.jupiter.api.assertThrows

const val NAME = "report"
val SOON = 30.seconds

fun RedisServer.topology(): Topology =
    Topology.single(uri()).withCommandTimeout(SOON.toJavaDuration()).withRecoveryGrace(Duration.ZERO)

fun RedisServer.isLocked() = callLong("EXISTS", "lock:$NAME") == 1L

/** Deletes the lock in Redis, and has its holder find that out. */
fun RedisServer.lose(held: LockHandle) {
    call("DEL", "lock:${held.name()}")
    assertThrows<LockLostException> { held.extend(SOON.toJavaDuration()) }
}

inline fun failureOf(call: () -> Any?): Throwable? = runCatching(call).exceptionOrNull()

/** Work that runs until it is cancelled, and then stays in its finally block until it may end. */
class SlowCleanUp {
    val started = CompletableDeferred<LockHandle>()
    val cleaningUp = CompletableDeferred<Unit>()
    val mayEnd = CompletableDeferred<Unit>()

    suspend fun run() {
        try {
            started.complete(currentLock())
            awaitCancellation()
        } finally {
            cleaningUp.complete(Unit)
            withContext(NonCancellable) { mayEnd.await() }
        }
    }
}
