package io.holdfast.spring;

import static io.holdfast.spring.App.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.Topology;
import io.holdfast.lettuce.LettuceBackend;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;

@Execution(CONCURRENT)
class WhileLeaderTest {

    @Test
    void leadsFromReadinessAndHandsOverBeforeItsBeansStop() {
        ConfigurableApplicationContext first = run("handed-over");
        Relay leader = first.getBean(Relay.class);
        List<String> events = first.getBean(Broker.class).events;
        await().atMost(SOON).until(() -> leader.tokens.size() == 1);
        try (var second = run("handed-over", "spring.main.lazy-initialization=true")) {
            LockClient locks = second.getBean(LockClient.class);
            await().atMost(SOON)
                    .until(() -> locks.inspect("handed-over").orElseThrow().waiters() == 1);
            assertThat(locks.inspect("handed-over")).map(LockInfo::token).contains(leader.tokens.get(0));

            first.close();

            assertThat(events).containsExactly("runner", "leads", "ended, held: true", "broker stopped");
            Relay successor = second.getBean(Relay.class);
            await().atMost(SOON).until(() -> successor.tokens.size() == 1);
            assertThat(successor.tokens.get(0)).isGreaterThan(leader.tokens.get(0));
        }
        assertThat(App.isLocked("handed-over")).isFalse();
    }

    @Test
    void standsAgainWhenTheContextIsStartedAgain() {
        try (var context = run("restarted")) {
            Relay relay = context.getBean(Relay.class);
            await().atMost(SOON).until(() -> relay.tokens.size() == 1);

            context.stop();
            assertThat(App.isLocked("restarted")).isFalse();
            context.start();

            await().atMost(SOON).until(() -> relay.tokens.size() == 2);
        }
    }

    @Test
    void taskThatIgnoresItsInterruptNeitherStopsTheShutdownNorHandsOver() throws Exception {
        var context = application(Deaf.class)
                .properties("spring.lifecycle.timeout-per-shutdown-phase=100ms", "holdfast.close-grace=0")
                .run();
        Deaf task = context.getBean(Deaf.class);
        task.began.await();

        context.close();

        assertThat(App.isLocked("deaf")).isTrue();
        task.mayEnd.release();
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                ReturnsFuture.class,
                Asynchronous.class,
                TakesText.class,
                Twice.class,
                OnSchedule.class,
                OnEvent.class
            })
    void methodThatCannotLeadIsRefusedAtStartUp(Class<?> bean) {
        assertThat(App.of(bean).startUpFailure())
                .rootCause()
                .hasMessageContainingAll("@WhileLeader", bean.getSimpleName(), "cannot be honoured");
    }

    private static ConfigurableApplicationContext run(String election, String... properties) {
        return application(Broker.class, Relay.class)
                .properties("election=" + election)
                .properties(properties)
                .run();
    }

    private static SpringApplicationBuilder application(Class<?>... beans) {
        return new SpringApplicationBuilder(Starter.class)
                .sources(beans)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties("holdfast.lease=10m");
    }

    @ImportAutoConfiguration({HoldfastAutoConfiguration.class, LifecycleAutoConfiguration.class})
    static class Starter {
        @Bean
        LockClient locks(HoldfastProperties properties) {
            return LockClient.builder(LettuceBackend.connect(
                            Topology.single(App.REDIS.uri()).withCommandTimeout(SOON)))
                    .closeGrace(properties.closeGrace())
                    .build();
        }
    }

    /** Stands for a bean that the task uses. */
    static class Broker implements SmartLifecycle {
        final List<String> events = new CopyOnWriteArrayList<>();
        private volatile boolean running;

        @Bean
        ApplicationRunner runner() {
            return arguments -> events.add("runner");
        }

        @Override
        public void start() {
            running = true;
        }

        @Override
        public void stop() {
            running = false;
            events.add("broker stopped");
        }

        @Override
        public boolean isRunning() {
            return running;
        }

        @Override
        public int getPhase() {
            return DEFAULT_PHASE - 1;
        }
    }

    static class Relay {
        final List<Long> tokens = new CopyOnWriteArrayList<>();
        private final Broker broker;

        Relay(Broker broker) {
            this.broker = broker;
        }

        @WhileLeader("${election}")
        void relay(LockHandle leadership) throws InterruptedException {
            broker.events.add("leads");
            tokens.add(leadership.token());
            try {
                new CountDownLatch(1).await();
            } finally {
                broker.events.add("ended, held: " + (leadership.isHeld() && App.isLocked(leadership.name())));
            }
        }
    }

    static class Deaf {
        final CountDownLatch began = new CountDownLatch(1);
        final Semaphore mayEnd = new Semaphore(0);

        @WhileLeader("deaf")
        void lead() {
            began.countDown();
            mayEnd.acquireUninterruptibly();
        }
    }

    static class ReturnsFuture {
        @WhileLeader("refused")
        CompletableFuture<Void> lead() {
            return new CompletableFuture<>();
        }
    }

    static class Asynchronous {
        @Async
        @WhileLeader("refused")
        void lead() {}
    }

    static class TakesText {
        @WhileLeader("refused")
        void lead(String text) {}
    }

    static class OnSchedule {
        @Scheduled(fixedRate = 1000)
        @WhileLeader("refused")
        void lead() {}
    }

    static class OnEvent {
        @EventListener(ContextClosedEvent.class)
        @WhileLeader("refused")
        void lead() {}
    }

    static class Twice {
        @WhileLeader("refused")
        void one() {}

        @WhileLeader("refused")
        void other() {}
    }
}
