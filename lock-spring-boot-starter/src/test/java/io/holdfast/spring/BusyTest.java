package io.holdfast.spring;

import static io.holdfast.spring.App.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException;
import io.holdfast.testkit.RedisServer;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.ConfigurableApplicationContext;

/** The timeout is shorter than the application's {@code max-wait}, which a call that skips must not use. */
@Timeout(40)
class BusyTest {
    private static final String BUSY = "busy-test:taken";
    private static final String FREE = "busy-test:free";

    private static ConfigurableApplicationContext app;
    private static Jobs jobs;
    private static LockHandle held;

    @BeforeAll
    @Timeout(120)
    static void start() {
        app = App.of(Jobs.class).with("tick=50s").start();
        jobs = app.getBean(Jobs.class);
        held = app.getBean(LockClient.class).lock(BUSY).acquireAsync(SOON).join();
    }

    @AfterAll
    static void stop() {
        held.close();
        app.close();
    }

    @Test
    void skippedCallGivesTheEmptyValueOfItsType() {
        AtomicInteger runs = new AtomicInteger();
        jobs.skipping(BUSY, runs::incrementAndGet);
        assertThat(runs).hasValue(0);
        assertThat(jobs.optional(BUSY)).isEmpty();
        assertThat(jobs.number(BUSY)).isEmpty();
        assertThat(jobs.stage(BUSY)).isCompletedWithValue(Optional.empty());

        jobs.skipping(FREE, runs::incrementAndGet);
        assertThat(runs).hasValue(1);
        assertThat(jobs.optional(FREE)).contains("ran");
        assertThat(jobs.stage(FREE).join()).contains("ran");
    }

    @Test
    void timeoutInsideTheMethodIsNeitherSkippedNorReplaced() {
        Runnable timesOut = () -> jobs.plain(BUSY);
        assertThatThrownBy(() -> jobs.skipping(FREE, timesOut)).isInstanceOf(LockTimeoutException.class);
        assertThatThrownBy(() -> jobs.throwing(FREE, timesOut)).isInstanceOf(LockTimeoutException.class);
    }

    @Test
    void outageIsNeitherSkippedNorReplaced() {
        try (RedisServer redis = RedisServer.start();
                var cutOff = App.of(Jobs.class)
                        .with("spring.data.redis.port=" + redis.port(), "tick=1s")
                        .with("holdfast.command-timeout=1s", "holdfast.recovery-grace=0")
                        .start()) {
            Jobs alone = cutOff.getBean(Jobs.class);
            redis.freeze();
            assertThatThrownBy(() -> alone.skipping(FREE, () -> {})).isInstanceOf(LockUnavailableException.class);
            assertThatThrownBy(() -> alone.throwing(FREE, () -> {})).isInstanceOf(LockUnavailableException.class);
            redis.thaw();
        }
    }

    @Test
    void ownExceptionHasTheTimeoutAsItsCause() {
        assertThatThrownBy(() -> jobs.throwing(BUSY, () -> {}))
                .isInstanceOf(OrderBusy.class)
                .hasCauseInstanceOf(LockTimeoutException.class);
        assertThatThrownBy(() -> jobs.checked(BUSY))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(BUSY)
                .hasCauseInstanceOf(LockTimeoutException.class);
        assertThatThrownBy(jobs.failingStage(BUSY)::join).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void minHoldSkipsTheNextCallAfterTheFirstHasEnded() {
        assertThat(jobs.tick()).isPresent();
        assertThat(App.REDIS.callLong("PTTL", "lock:busy-test:tick")).isBetween(10_000L, 51_000L);
        assertThat(jobs.tick()).isEmpty();
    }

    @Test
    void callWithAMinHoldDoesNotWaitForItToEndAndRunAgain() {
        jobs.tickOrThrow();
        assertThatThrownBy(jobs::tickOrThrow).isInstanceOf(LockTimeoutException.class);
    }

    static class OrderBusy extends RuntimeException {}

    static class Jobs {
        @Locked(name = "#{#name}", maxWait = "0")
        public void plain(String name) {}

        @Locked(name = "#{#name}", skipIfBusy = true)
        public void skipping(String name, Runnable work) {
            work.run();
        }

        @Locked(name = "#{#name}", skipIfBusy = true)
        public Optional<String> optional(String name) {
            return Optional.of("ran");
        }

        @Locked(name = "#{#name}", skipIfBusy = true, maxWait = "20ms")
        public OptionalLong number(String name) {
            return OptionalLong.of(1);
        }

        @Locked(name = "#{#name}", skipIfBusy = true)
        public CompletableFuture<Optional<String>> stage(String name) {
            return CompletableFuture.completedFuture(Optional.of("ran"));
        }

        @Locked(name = "#{#name}", maxWait = "0", busyException = OrderBusy.class)
        public void throwing(String name, Runnable work) {
            work.run();
        }

        @Locked(name = "#{#name}", maxWait = "0", busyException = IOException.class)
        public void checked(String name) throws IOException {}

        @Locked(name = "#{#name}", maxWait = "0", busyException = IOException.class)
        public CompletableFuture<String> failingStage(String name) {
            return CompletableFuture.completedFuture("ran");
        }

        @Locked(name = "busy-test:once", minHold = "20s")
        public void tickOrThrow() {}

        @Locked(name = "busy-test:tick", minHold = "${tick}", skipIfBusy = true)
        public Optional<String> tick() {
            return Optional.of("ran");
        }
    }
}
