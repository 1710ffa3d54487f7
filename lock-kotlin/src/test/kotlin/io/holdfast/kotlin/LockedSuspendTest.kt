package io.holdfast.kotlin

import io.holdfast.LockClient
import io.holdfast.LockLostException
import io.holdfast.Topology
import io.holdfast.spring.HoldfastAutoConfiguration
import io.holdfast.spring.Locked
import io.holdfast.testkit.RedisServer
import io.holdfast.testkit.internal.sql.PostgresServer
import io.r2dbc.spi.ConnectionFactories
import java.io.IOException
import java.util.concurrent.atomic.AtomicInteger
import java.util.function.Supplier
import kotlin.random.Random
import kotlin.time.toJavaDuration
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.emptyFlow
import kotlinx.coroutines.launch
import kotlinx.coroutines.reactor.awaitSingleOrNull
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeoutOrNull
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.junit.jupiter.api.Timeout
import org.springframework.context.annotation.AnnotationConfigApplicationContext
import org.springframework.r2dbc.connection.R2dbcTransactionManager
import org.springframework.r2dbc.core.DatabaseClient
import org.springframework.transaction.ReactiveTransactionManager
import org.springframework.transaction.annotation.EnableTransactionManagement
import org.springframework.transaction.annotation.Transactional
import org.springframework.transaction.reactive.TransactionSynchronization
import org.springframework.transaction.reactive.TransactionSynchronizationManager
import org.springframework.transaction.reactive.TransactionalOperator
import org.springframework.transaction.reactive.executeAndAwait

@Timeout(60)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LockedSuspendTest {
    private val redis = RedisServer.start()
    private val database = PostgresServer.sharedDatabase().apply { execute("CREATE TABLE entry (id serial)") }
    private val connections = ConnectionFactories.get(database.r2dbcUrl())
    private val app = start(Service::class.java)
    private val service = app.getBean(Service::class.java)
    private val locks = app.getBean(LockClient::class.java)

    @AfterEach
    fun nothingIsLeft() {
        await().atMost(SOON.div(2).toJavaDuration()).until { !redis.isLocked() && locks.holds().isEmpty() }
        database.execute("DELETE FROM entry")
    }

    @AfterAll
    fun stop() {
        app.close()
        redis.close()
    }

    @Test
    fun `coroutines on one thread exclude each other and stay on that thread`(): Unit = runBlocking {
        val thread = Thread.currentThread()
        val inside = AtomicInteger()
        val calls =
            List(50) {
                async {
                    service.locked {
                        assertThat(Thread.currentThread()).isSameAs(thread)
                        assertThat(currentLock().name()).isEqualTo(NAME)
                        inside.incrementAndGet()
                        delay(1)
                        inside.getAndDecrement()
                    }
                }
            }
        assertThat(calls.awaitAll()).containsOnly(1)
    }

    @Test
    fun `a cancelled call keeps the lock through the finally block of another bean`(): Unit = runBlocking {
        val work = SlowCleanUp()
        val call = launch { service.locked { service.otherLock { work.run() } } }
        work.started.await()

        call.cancelAndJoin()
        work.cleaningUp.await()
        repeat(10) { yield() }
        assertThat(locks.holds()).hasSize(2)
        work.mayEnd.complete(Unit)
        service.locked {}
    }

    @Test
    fun `withLock outlasts a cancelled call whose finally block commits`(): Unit = runBlocking {
        val work = SlowCleanUp()
        val heldAtTheEnd = CompletableDeferred<Int>()
        val call = launch {
            locks.lock(NAME).withLock(SOON) {
                service.otherLock {
                    try {
                        work.run()
                    } finally {
                        withContext(NonCancellable) { service.transaction { insert() } }
                        heldAtTheEnd.complete(locks.holds().size)
                    }
                }
            }
        }
        work.started.await()

        call.cancel()
        work.cleaningUp.await()
        work.mayEnd.complete(Unit)
        assertThat(heldAtTheEnd.await()).isEqualTo(2)
    }

    @Test
    fun `a loss is thrown after the finally block`(): Unit = runBlocking {
        val work = SlowCleanUp()
        val failure = async { failureOf { service.locked { work.run() } } }
        redis.lose(work.started.await())

        work.cleaningUp.await()
        repeat(10) { yield() }
        assertThat(failure.isCompleted).isFalse()
        work.mayEnd.complete(Unit)
        assertThat(failure.await()).isInstanceOf(LockLostException::class.java)
    }

    @Test
    fun `calls cancelled at random leave no lock`(): Unit =
        runBlocking(Dispatchers.Default) {
            val random = Random(1)
            repeat(50) {
                List(10) { random.nextLong(1, 20) }
                    .map { moment -> async { withTimeoutOrNull(moment) { service.locked { delay(1) } } } }
                    .awaitAll()
            }
            assertThat(service.locked { locks.holds() }).hasSize(1)
        }

    @Test
    fun `a busy lock is skipped or replaced, and a nested one is refused`(): Unit = runBlocking {
        locks.lock(NAME).acquireAsync(SOON.toJavaDuration()).join().use {
            service.skippingUnit()
            assertThat(service.skippingNullable()).isNull()
            assertThat(failureOf { service.throwing() }).isInstanceOf(IOException::class.java)
        }
        assertThat(service.skippingNullable()).isEqualTo("ran")
        assertThat(failureOf { locks.lock(NAME).withLock(SOON) { service.skippingNullable() } })
            .hasMessageContaining("enclosing call")
    }

    @Test
    fun `a loss before the commit rolls back`(): Unit = runBlocking {
        service.lockedTransaction { insert() }
        assertThat(redis.isLocked()).isFalse()

        val failure = failureOf {
            service.lockedTransaction {
                insert()
                redis.call("DEL", "lock:$NAME")
            }
        }
        assertThat(failure).isInstanceOf(LockLostException::class.java)
        assertThat(database.number("SELECT count(*) FROM entry")).isOne()
    }

    @Test
    fun `a call that is cancelled during its commit keeps the lock until that ends`(): Unit = runBlocking {
        val operator = TransactionalOperator.create(app.getBean(ReactiveTransactionManager::class.java))
        val orders =
            listOf<suspend (suspend () -> Unit) -> Unit>(
                { service.lockedTransaction(it) },
                { service.locked { service.transaction(it) } },
                { service.transaction { service.locked(it) } },
                { work -> service.locked { operator.executeAndAwait { work() } } },
                { work -> locks.lock(NAME).withLock(SOON) { service.transaction(work) } },
            )
        for ((earlierRows, around) in orders.withIndex()) {
            val commit = SlowCommit()
            val call = launch {
                around {
                    insert()
                    commit.register()
                }
            }
            commit.begun.await()

            call.cancelAndJoin()
            assertThat(locks.holds()).hasSize(1)
            commit.mayEnd.complete(Unit)
            assertThat(service.locked { database.number("SELECT count(*) FROM entry") }).isEqualTo(earlierRows + 1L)
        }
    }

    @Test
    fun `mistakes stop the start`() {
        assertThat(failureOf { start(CallsItself::class.java) }).hasStackTraceContaining("within the same bean")
        assertThat(failureOf { start(ReturnsFlow::class.java) }).hasStackTraceContaining("Flow, whose work")
        assertThat(failureOf { start(SkipsText::class.java) }).hasStackTraceContaining("has no java.lang.String")
    }

    private suspend fun insert() {
        DatabaseClient.create(connections).sql("INSERT INTO entry DEFAULT VALUES").then().awaitSingleOrNull()
    }

    private fun start(bean: Class<*>) =
        AnnotationConfigApplicationContext().apply {
            registerBean(Topology::class.java, Supplier { redis.topology() })
            registerBean(ReactiveTransactionManager::class.java, Supplier { R2dbcTransactionManager(connections) })
            register(bean, HoldfastAutoConfiguration::class.java)
            refresh()
        }

    private class SlowCommit : TransactionSynchronization {
        val begun = CompletableDeferred<Unit>()
        val mayEnd = CompletableDeferred<Unit>()

        suspend fun register() {
            TransactionSynchronizationManager.forCurrentTransaction().awaitSingleOrNull()?.registerSynchronization(this)
        }

        override fun beforeCompletion() = mono {
            begun.complete(Unit)
            mayEnd.await()
        }
            .then()
    }

    @EnableTransactionManagement
    open class Service {
        @Locked(name = NAME, maxWait = "30s") open suspend fun <T> locked(work: suspend () -> T): T = work()

        @Locked(name = "other") open suspend fun otherLock(work: suspend () -> Unit) = work()

        @Locked(name = NAME) @Transactional open suspend fun lockedTransaction(work: suspend () -> Unit) = work()

        @Transactional open suspend fun transaction(work: suspend () -> Unit) = work()

        @Locked(name = NAME, skipIfBusy = true) open suspend fun skippingUnit(): Unit = throw AssertionError()

        @Locked(name = NAME, skipIfBusy = true) open suspend fun skippingNullable(): String? = "ran"

        @Locked(name = NAME, maxWait = "0", busyException = IOException::class) open suspend fun throwing() = 1
    }

    open class CallsItself {
        @Locked(name = "order:#{#id}") open suspend fun ship(id: Long) = yield()

        open suspend fun shipAll() {
            ship(1)
            ship(2)
        }
    }

    open class ReturnsFlow {
        @Locked(name = NAME) open suspend fun run(): Flow<String> = emptyFlow()
    }

    open class SkipsText {
        @Locked(name = NAME, skipIfBusy = true) open suspend fun run() = "ran"
    }
}
