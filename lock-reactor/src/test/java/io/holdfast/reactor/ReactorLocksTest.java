package io.holdfast.reactor;

import static io.holdfast.reactor.ReactorLocks.withLock;
import static io.holdfast.reactor.ReactorLocks.withLockMany;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockTimeoutException;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Timeout(60)
class ReactorLocksTest {
    private static final Duration SOON = Duration.ofSeconds(30);
    private static final RedisServer REDIS = RedisServer.start();
    private static final LockClient LOCKS = LockClient.create(JedisBackend.connect(
            Topology.single(REDIS.uri()).withCommandTimeout(SOON).withRecoveryGrace(Duration.ZERO)));

    private final DistributedLock lock = LOCKS.lock("report");

    @AfterEach
    void nothingIsLeft() {
        await().atMost(Duration.ofSeconds(15)).until(() -> !isLocked());
    }

    @AfterAll
    static void stop() {
        LOCKS.close();
        REDIS.close();
    }

    @Test
    void eachSubscriptionTakesTheLock() {
        Mono<Long> token = withLock(lock, Duration.ZERO, held -> Mono.just(held.token()));
        assertThat(isLocked()).isFalse();

        assertThat(token.repeat(2).collectList().block()).hasSize(3).isSorted().doesNotHaveDuplicates();
        assertThat(withLock(lock, SOON, held -> Mono.empty()).blockOptional()).isEmpty();
    }

    @Test
    void fluxKeepsItsLockWhileItsSubscriberAsksForNothing() {
        List<Boolean> locked = new CopyOnWriteArrayList<>();
        BaseSubscriber<Boolean> slow = new BaseSubscriber<>() {
            @Override
            protected void hookOnSubscribe(Subscription subscription) {
                request(1);
            }

            @Override
            protected void hookOnNext(Boolean element) {
                locked.add(element);
            }
        };
        withLockMany(lock, SOON, held -> Flux.range(0, 3).map(number -> isLocked()))
                .subscribe(slow);
        await().atMost(SOON).until(() -> locked.size() == 1);

        slow.request(2);
        await().atMost(SOON).until(slow::isDisposed);
        assertThat(locked).containsExactly(true, true, true);
    }

    @Test
    void endlessFluxEndsWithACancellationOrALoss() {
        Flux<Long> endless = withLockMany(lock, SOON, held -> Flux.interval(Duration.ofMillis(1)));
        assertThat(endless.take(3, false).collectList().block()).containsExactly(0L, 1L, 2L);

        Flux<Integer> losing = withLockMany(lock, SOON, held -> {
            REDIS.call("DEL", "lock:report");
            CompletableFuture.runAsync(() -> held.extend(SOON));
            return Flux.generate(sink -> sink.next(1));
        });
        assertThatThrownBy(losing::blockLast).isInstanceOf(LockLostException.class);
    }

    @Test
    void cancelledWorkThatIsStillRunningKeepsTheLock() {
        CompletableFuture<Void> running = new CompletableFuture<>();
        CompletableFuture<Void> mayEnd = new CompletableFuture<>();
        Disposable call = withLock(
                        lock,
                        SOON,
                        held -> Mono.fromRunnable(() -> {
                            running.complete(null);
                            mayEnd.join();
                        }))
                .subscribe();
        running.join();

        call.dispose();
        assertThat(LOCKS.holds()).hasSize(1);
        mayEnd.complete(null);
    }

    @Test
    void cancelledWorkThatIsStillRunningKeepsTheEnclosingLocksToo() {
        CompletableFuture<Void> running = new CompletableFuture<>();
        CompletableFuture<Void> mayEnd = new CompletableFuture<>();
        CompletableFuture<Void> subscribed = new CompletableFuture<>();
        Mono<Object> inner = withLock(
                LOCKS.lock("page"),
                SOON,
                held -> Mono.fromRunnable(() -> {
                    running.complete(null);
                    mayEnd.join();
                }));
        Disposable call = withLock(lock, SOON, held -> inner.and(Mono.fromRunnable(() -> subscribed.complete(null))))
                .subscribe();
        CompletableFuture.allOf(subscribed, running).join();

        call.dispose();
        try {
            assertThatThrownBy(lock.acquireAsync(Duration.ofMillis(300)).thenAccept(LockHandle::close)::join)
                    .hasCauseInstanceOf(LockTimeoutException.class);
        } finally {
            mayEnd.complete(null);
        }
    }

    @Test
    void fatalErrorFreesTheLock() {
        Mono<Object> broken = withLock(lock, SOON, held -> {
            throw new NoClassDefFoundError();
        });
        assertThatThrownBy(broken.toFuture()::join).hasCauseInstanceOf(NoClassDefFoundError.class);
    }

    @Test
    void contextPassesThroughAndHasTheLockOnlyInside() {
        Mono<String> tenant = withLock(lock, SOON, held -> Mono.deferContextual(view -> Mono.just(view.get("tenant"))));
        assertThat(tenant.contextWrite(context -> context.put("tenant", "acme")).block())
                .isEqualTo("acme");

        assertThatIllegalStateException()
                .isThrownBy(withLock(lock, SOON, Mono::just).then(ReactorLocks.currentLock())::block)
                .withMessageContaining("under no lock");
    }

    private static boolean isLocked() {
        return REDIS.callLong("EXISTS", "lock:report") == 1;
    }
}
