package io.holdfast.kotlin

import io.holdfast.LockClient
import io.holdfast.LockLostException
import io.holdfast.lettuce.LettuceBackend
import io.holdfast.memory.InMemoryBackend
import io.holdfast.reactor.ReactorLocks
import io.holdfast.testkit.RedisServer
import io.holdfast.testkit.internal.ReducedClassPath
import java.util.function.UnaryOperator
import kotlin.time.Duration
import kotlin.time.toJavaDuration
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.isActive
import kotlinx.coroutines.launch
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.junit.jupiter.api.Timeout

@Timeout(60)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CoroutineLocksTest {
    private val redis = RedisServer.start()
    private val locks = LockClient.create(LettuceBackend.connect(redis.topology()))
    private val lock = locks.lock(NAME)

    @AfterAll
    fun stop() {
        locks.close()
        redis.close()
    }

    @Test
    fun `a cancelled child keeps the lock through its finally block`(): Unit = runBlocking {
        val work = SlowCleanUp()
        val call = launch { lock.withLock(Duration.INFINITE) { launch { work.run() } } }
        work.started.await()

        call.cancel()
        work.cleaningUp.await()
        assertThat(locks.holds()).hasSize(1)

        work.mayEnd.complete(Unit)
        call.join()
        assertThat(redis.isLocked()).isFalse()
    }

    @Test
    fun `a loss is thrown after the finally blocks and does not cancel the caller`(): Unit = runBlocking {
        val work = SlowCleanUp()
        val failure = async { failureOf { lock.withLock(SOON) { work.run() } } }
        redis.lose(work.started.await())

        work.cleaningUp.await()
        assertThat(failure.isCompleted).isFalse()
        work.mayEnd.complete(Unit)
        assertThat(failure.await()).isInstanceOf(LockLostException::class.java)
    }

    @Test
    fun `a caller that is cancelled after a loss does not fail its parent`(): Unit = runBlocking {
        val work = SlowCleanUp()
        val call = launch { lock.withLock(SOON) { work.run() } }
        redis.lose(work.started.await())
        work.cleaningUp.await()

        call.cancel()
        work.mayEnd.complete(Unit)
        call.join()
        assertThat(isActive).isTrue()
    }

    @Test
    fun `a timeout inside the work stays a timeout`(): Unit = runBlocking {
        assertThat(failureOf { lock.withLock(SOON) { withTimeout<Unit>(1) { awaitCancellation() } } })
            .isInstanceOf(TimeoutCancellationException::class.java)
        assertThat(redis.isLocked()).isFalse()
    }

    @Test
    fun `coroutines and Reactor see each other's locks`(): Unit = runBlocking {
        lock.withLock(SOON) { held ->
            assertThat(ReactorLocks.currentLock().awaitSingle()).isSameAs(held)
            val again = ReactorLocks.withLock(lock, SOON.toJavaDuration()) { mono { 1 } }
            assertThat(failureOf { again.awaitSingle() }).hasMessageContaining("enclosing call")
            val other = ReactorLocks.withLock(locks.lock("other"), SOON.toJavaDuration()) { mono { currentLock() } }
            assertThat(other.awaitSingle().name()).isEqualTo("other")
        }
        assertThat(failureOf { currentLock() }).hasMessageContaining("under no lock")
    }

    @Test
    fun `Reactor is optional`() {
        assertThat(ReducedClassPath.run(WithoutReactor::class.java, NAME, ".*react(or|ive).*")).isEqualTo(NAME)
    }

    class WithoutReactor : UnaryOperator<String> {
        override fun apply(name: String): String = runBlocking {
            assertThat(failureOf { Class.forName("reactor.core.publisher.Mono") }).isNotNull()
            LockClient.create(InMemoryBackend.create()).use { it.lock(name).withLock(SOON) { currentLock().name() } }
        }
    }
}
