package io.holdfast.spring;

import static io.holdfast.spring.App.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockTimeoutException;
import io.holdfast.reactor.ReactorLocks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Timeout(40)
class ReactiveTest {
    private static ConfigurableApplicationContext app;
    private static Service service;

    @BeforeAll
    static void start() {
        app = App.of(Service.class, Counting.class).start();
        service = app.getBean(Service.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void eachSubscriptionRunsTheMethodAndItsAdviceUnderALockOfItsOwn() {
        Mono<Long> token = service.advised(() -> {
            assertThat(App.isLocked("mono:advised")).isTrue();
            return ReactorLocks.currentLock().map(LockHandle::token);
        });
        assertThat(App.isLocked("mono:advised")).isFalse();

        assertThat(token.repeat(2).collectList().block()).hasSize(3).isSorted().doesNotHaveDuplicates();
        assertThat(app.getBean(Counting.class).calls).hasValue(3);
        assertThat(App.isLocked("mono:advised")).isFalse();
    }

    @Test
    void fluxIsLockedUntilItsLastElement() {
        Flux<Boolean> locked =
                Flux.range(0, 3).delayElements(Duration.ofMillis(5)).map(number -> App.isLocked("flux:whole"));

        assertThat(service.many("flux:whole", locked).collectList().block()).containsExactly(true, true, true);
        assertThat(App.isLocked("flux:whole")).isFalse();
    }

    @Test
    void lossCancelsTheWork() {
        CompletableFuture<Object> work = new CompletableFuture<>();
        CompletableFuture<LockHandle> held = new CompletableFuture<>();
        CompletableFuture<?> result = service.one(
                        "mono:lost",
                        Mono.when(
                                Mono.fromFuture(work),
                                ReactorLocks.currentLock().doOnNext(held::complete)))
                .toFuture();

        App.lose(held.join());

        assertThatThrownBy(result::join).hasCauseInstanceOf(LockLostException.class);
        assertThat(work).isCancelled();
    }

    @Test
    void onlyTheCallsOwnBusyLockIsSkippedOrReplaced() {
        LockHandle taken = app.getBean(LockClient.class)
                .lock("mono:busy")
                .acquireAsync(SOON)
                .join();
        try (taken) {
            Mono<String> nested = service.one("mono:busy", Mono.just("ran"));
            assertThat(service.many("mono:busy", Flux.just(1)).collectList().block())
                    .isEmpty();
            assertThatThrownBy(service.many("mono:free", nested.flux())::blockLast)
                    .isInstanceOf(LockTimeoutException.class);
            assertThatThrownBy(service.throwing("mono:busy", Mono.empty())::block)
                    .isInstanceOf(ArithmeticException.class);
            assertThatThrownBy(service.throwing("mono:free", nested)::block).isInstanceOf(LockTimeoutException.class);
        }
    }

    @Test
    void nestedCallAndFaultyNameFailTheSubscription() {
        assertThatIllegalStateException()
                .isThrownBy(service.one("mono:nested", service.one("mono:nested", Mono.empty()))::block)
                .withMessageContaining("enclosing call");
        assertThatIllegalArgumentException().isThrownBy(service.one(null, Mono.empty())::block);
    }

    @Test
    void blockingTransactionManagerStopsTheStart() {
        App blocking = App.of(Blocking.class)
                .prepared(context -> context.registerBean(
                        JdbcTransactionManager.class, () -> new JdbcTransactionManager(new DriverManagerDataSource())));

        assertThat(blocking.startUpFailure()).hasMessageContaining("transaction would end before its work");
    }

    static class Service {
        @Locked(name = "mono:advised")
        public <T> Mono<T> advised(Supplier<Mono<T>> body) {
            return body.get();
        }

        @Locked(name = "#{#name}", maxWait = "0")
        public <T> Mono<T> one(String name, Mono<T> work) {
            return work;
        }

        @Locked(name = "#{#name}", skipIfBusy = true)
        public <T> Flux<T> many(String name, Flux<T> work) {
            return work;
        }

        @Locked(name = "#{#name}", maxWait = "0", busyException = ArithmeticException.class)
        public <T> Mono<T> throwing(String name, Mono<T> work) {
            return work;
        }
    }

    @Aspect
    static class Counting {
        final AtomicInteger calls = new AtomicInteger();

        @Before("execution(* io.holdfast.spring.ReactiveTest.Service.advised(..))")
        public void count() {
            calls.incrementAndGet();
        }
    }

    @EnableTransactionManagement
    static class Blocking {
        @Locked(name = "x")
        @Transactional
        public Mono<Void> run() {
            return Mono.empty();
        }
    }
}
