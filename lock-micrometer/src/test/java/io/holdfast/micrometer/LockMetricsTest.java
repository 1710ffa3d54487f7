package io.holdfast.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockListener;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.LockUnavailableException;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LockMetricsTest extends OnRedis {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final LockClient locks = connect();

    @Test
    void waitsHoldsAndTimeoutsAreTimedAndCounted() throws Exception {
        LockMetrics.of(locks).bindTo(registry);
        LockHandle rival = connect().lock("a").acquire(SOON);
        CompletableFuture<LockHandle> patient = locks.lock("a").acquireAsync(SOON);
        assertThat(locks.lock("a").tryAcquire(Duration.ofMillis(100))).isEmpty();
        rival.close();
        LockHandle held = patient.get();
        eventually(() -> assertThat(oldest("other")).isGreaterThan(Duration.ofMillis(50)));
        held.close();

        Timer holds = registry.get("holdfast.lock.hold").timer();
        eventually(() -> assertThat(holds.totalTime(MILLISECONDS)).isGreaterThan(50));
        assertThat(holds.count()).isEqualTo(1);
        for (String outcome : List.of("acquired", "timeout")) {
            Timer waits =
                    registry.get("holdfast.lock.wait").tag("outcome", outcome).timer();
            assertThat(waits.count()).isEqualTo(1);
            assertThat(waits.totalTime(MILLISECONDS)).isGreaterThanOrEqualTo(100);
        }
        assertThat(registry.get("holdfast.lock.timeouts").counter().count()).isEqualTo(1);
    }

    @Test
    void eachPermitIsAHoldAndADisagreementIsCounted() throws Exception {
        LockMetrics.of(locks).bindTo(registry);
        List<LockHandle> permits = List.of(
                locks.semaphore("a", 2).acquire(SOON), locks.semaphore("a", 2).acquire(SOON));

        assertThatThrownBy(locks.semaphore("a", 3)::tryAcquire).isInstanceOf(LockUnavailableException.class);

        assertThat(held("other")).isEqualTo(2);
        permits.forEach(LockHandle::close);
        eventually(() ->
                assertThat(registry.get("holdfast.lock.hold").timer().count()).isEqualTo(2));
        assertThat(registry.get("holdfast.lock.unavailable")
                        .tag("reason", "permits_differ")
                        .counter()
                        .count())
                .isEqualTo(1);
    }

    @Test
    void theGaugesShowEveryKindOfLockWhileNoEventArrives() throws Exception {
        CompletableFuture<Void> unblocked = new CompletableFuture<>();
        locks.addListener(new LockListener() {
            @Override
            public void onAcquired(String name, long token, Duration waited) {
                unblocked.join();
            }
        });
        LockMetrics.of(locks).bindTo(registry);
        try {
            for (DistributedLock lock : List.of(
                    locks.lock("plain"),
                    locks.lock("fair", LockOptions.defaults().withFair(true)),
                    locks.readWriteLock("catalogue").read(),
                    locks.lock(LockPath.of("a", "b", "c")),
                    locks.lockAll(List.of("x", "y", "z")))) {
                long before = System.nanoTime();
                LockHandle first = lock.acquire(SOON);
                long granted = System.nanoTime();
                LockHandle again = lock.acquire(SOON);
                first.close();

                Duration atLeast = Duration.ofNanos(System.nanoTime() - granted);
                assertThat(oldest("other")).isBetween(atLeast, Duration.ofNanos(System.nanoTime() - before));
                assertThat(held("other")).isEqualTo(1);
                again.close();
                assertThat(oldest("other")).isZero();
                assertThat(held("other")).isZero();
            }
            assertThat(registry.get("holdfast.lock.hold").timer().count()).isZero();
        } finally {
            unblocked.complete(null);
        }
    }

    @Test
    void theGaugeShowsTheOldestHoldThoughItBeganBeforeTheBinding() throws Exception {
        LockHandle first = locks.lock("first").acquire(SOON);
        LockMetrics.of(locks).bindTo(registry);
        long between = System.nanoTime();
        locks.lock("second").acquire(SOON);

        Duration sinceBetween = Duration.ofNanos(System.nanoTime() - between);
        assertThat(oldest("other")).isGreaterThan(sinceBetween);
        first.close();
        assertThat(oldest("other")).isPositive().isLessThan(Duration.ofNanos(System.nanoTime() - between));
    }

    @Test
    void namesMakeNoMetersAndTheFirstGroupThatTakesOneHasIt() {
        LockMetrics.builder(locks)
                .group("broken", name -> name.charAt(99) == 'x')
                .group("orders", name -> name.startsWith("order:"))
                .group("numbered", name -> name.contains(":"))
                .build()
                .bindTo(registry);
        List<Meter> atFirst = registry.getMeters();

        List<LockHandle> many =
                IntStream.range(0, 1000)
                        .mapToObj(number -> locks.lock("order:" + number).acquireAsync(SOON))
                        .toList()
                        .stream()
                        .map(CompletableFuture::join)
                        .toList();
        locks.lock("report").acquireAsync(SOON).join();

        assertThat(List.of(held("broken"), held("orders"), held("numbered"), held("other")))
                .containsExactly(0, 1000, 0, 1);
        many.forEach(LockHandle::closeAsync);
        Timer orders = registry.get("holdfast.lock.hold").tag("group", "orders").timer();
        eventually(() -> assertThat(orders.count()).isEqualTo(1000));
        eventually(() -> assertThat(held("orders")).isZero());
        assertThat(registry.getMeters()).hasSameSizeAs(atFirst);
    }

    @Test
    void twoClientsShareARegistryOnlyUnderDifferentTags() throws Exception {
        LockClient second = connect();
        tagged(locks, "one").bindTo(registry);
        assertThatIllegalStateException()
                .isThrownBy(() -> tagged(second, "one").bindTo(registry))
                .withMessageContaining("already has the meters of a lock client");
        tagged(second, "two").bindTo(registry);

        second.lock("a").acquire(SOON);

        assertThat(List.of("one", "two"))
                .map(client -> registry.get("holdfast.lock.held")
                        .tag("client", client)
                        .gauge()
                        .value())
                .containsExactly(0.0, 1.0);
    }

    @Test
    void aClientWithoutTheTagSharesARegistryWithNoneInEitherOrder() {
        LockClient second = connect();
        MeterRegistry another = new SimpleMeterRegistry();
        LockMetrics.of(locks).bindTo(registry);
        tagged(locks, "one").bindTo(another);

        assertThatIllegalStateException().isThrownBy(() -> tagged(second, "two").bindTo(registry));
        assertThatIllegalStateException()
                .isThrownBy(() -> LockMetrics.of(second).bindTo(another));
    }

    @Test
    void bindingTwiceCountsOnceAndClosingMakesRoomForAnotherClient() throws Exception {
        LockMetrics metrics = LockMetrics.of(locks);
        MeterRegistry later = new SimpleMeterRegistry();
        List.of(registry, registry, later).forEach(metrics::bindTo);
        locks.lock("a").acquire(SOON).close();
        eventually(() ->
                assertThat(later.get("holdfast.lock.hold").timer().count()).isEqualTo(1));
        assertThat(registry.get("holdfast.lock.hold").timer().count()).isEqualTo(1);

        metrics.close();
        assertThat(registry.getMeters()).isEmpty();
        assertThat(later.getMeters()).isEmpty();
        LockClient next = connect();
        LockMetrics.of(next).bindTo(registry);
        next.lock("a").acquire(SOON);
        // Nothing but the registry refers to those meters.
        System.gc();

        assertThat(held("other")).isEqualTo(1);
        assertThat(oldest("other")).isPositive();
    }

    @Test
    void groupsAndTagsThatCannotWorkAreRefused() {
        LockMetrics.Builder builder = LockMetrics.builder(locks);
        IntStream.range(0, 50).forEach(number -> builder.group("g" + number, name -> false));

        assertRefused(() -> builder.group(" ", name -> true), "not blank");
        assertRefused(() -> builder.group("other", name -> true), "no group takes");
        assertRefused(() -> builder.group("g7", name -> true), "given twice");
        assertRefused(() -> builder.group("g50", name -> true), "at most 50");
        assertRefused(() -> builder.tags(Tags.of("group", "mine")), "Use another key");
    }

    private static void assertRefused(Runnable call, String why) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(why);
    }

    private static LockMetrics tagged(LockClient client, String name) {
        return LockMetrics.builder(client).tags(Tags.of("client", name)).build();
    }

    private Duration oldest(String group) {
        return Duration.ofNanos((long) registry.get("holdfast.lock.oldest.hold")
                .tag("group", group)
                .timeGauge()
                .value(NANOSECONDS));
    }

    private int held(String group) {
        return (int)
                registry.get("holdfast.lock.held").tag("group", group).gauge().value();
    }
}
