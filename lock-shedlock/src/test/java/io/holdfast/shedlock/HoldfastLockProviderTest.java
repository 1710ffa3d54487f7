package io.holdfast.shedlock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.HoldInfo;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockListener;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.LockUnavailableException;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import net.javacrumbs.shedlock.core.DefaultLockingTaskExecutor;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockExtender;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.support.LockException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class HoldfastLockProviderTest {
    private static final Duration SOON = Duration.ofSeconds(20);
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration NONE = Duration.ZERO;
    private static final RedisServer REDIS = RedisServer.start();
    private static final LockClient ALICE = connect(REDIS);
    private static final LockClient BOB = connect(REDIS);

    private final HoldfastLockProvider alice = new HoldfastLockProvider(ALICE);
    private final HoldfastLockProvider bob = new HoldfastLockProvider(BOB);

    @AfterAll
    static void stop() {
        ALICE.close();
        BOB.close();
        REDIS.close();
    }

    @Test
    void oneInstanceHasTheLockAndAnotherThreadMayUnlockIt() {
        SimpleLock held = alice.lock(task("plain", HOUR, NONE)).orElseThrow();
        assertThat(bob.lock(task("plain", HOUR, NONE))).isEmpty();
        assertThat(alice.lock(task("plain", HOUR, NONE))).isEmpty();
        assertThat(millisLeft("plain")).as("a dead instance's lease").isBetween(1L, 30_000L);

        CompletableFuture.runAsync(held::unlock).join();

        bob.lock(task("plain", HOUR, NONE)).orElseThrow().unlock();
    }

    @Test
    void lockAtLeastForOutlastsTheTaskAndItsClient() {
        try (LockClient leaving = connect(REDIS)) {
            assertThat(runs(new HoldfastLockProvider(leaving), task("least", HOUR, Duration.ofMinutes(10))))
                    .isTrue();
        }

        assertThat(bob.lock(task("least", HOUR, NONE))).isEmpty();
        assertThat(millisLeft("least")).isBetween(500_000L, 600_001L);
    }

    /** No try is as quick as half of a microsecond. */
    @Test
    void lockAtLeastForThatIsTooShortForATryStillRuns() {
        await().atMost(SOON)
                .ignoreException(LockException.class)
                .until(() -> runs(alice, task("brief", HOUR, Duration.ofNanos(1000))));
    }

    @Test
    void taskThatOutlastsLockAtMostForIsReportedAndKeepsItsLock() {
        CompletableFuture<HoldInfo> reported = new CompletableFuture<>();
        Duration atMost = Duration.ofSeconds(3);
        try (LockClient own = connect(REDIS)) {
            own.addListener(new LockListener() {
                @Override
                public void onLongHold(HoldInfo hold) {
                    reported.complete(hold);
                }
            });
            SimpleLock held = new HoldfastLockProvider(own)
                    .lock(task("most", atMost, NONE))
                    .orElseThrow();

            assertThat(reported).succeedsWithin(SOON);

            assertThat(bob.lock(task("most", atMost, NONE))).isEmpty();
            assertThat(millisLeft("most")).isBetween(1L, atMost.toMillis());
            held.unlock();
        }
    }

    @Test
    @Tag("full")
    void lockThatIsNeverUnlockedLastsForLockAtMostForAndThenFrees() {
        long start = System.nanoTime();
        Duration atMost = Duration.ofSeconds(6);
        LockOptions brief = LockOptions.defaults().withLease(Lease.renewing(Duration.ofSeconds(3)));
        assertThat(new HoldfastLockProvider(ALICE, brief)
                        .lock(task("dropped", atMost, NONE))
                        .isPresent())
                .isTrue();

        await().atMost(SOON).pollInterval(Duration.ofMillis(250)).until(() -> {
            System.gc();
            return millisLeft("dropped") < 0;
        });

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(atMost);
    }

    @Test
    void maximumHoldEndsAStuckTasksLock() {
        LockProvider limited =
                new HoldfastLockProvider(ALICE, LockOptions.defaults().withMaxHold(Duration.ofMillis(100)));
        SimpleLock stuck = limited.lock(task("stuck", HOUR, NONE)).orElseThrow();

        await().atMost(SOON).until(() -> runs(bob, task("stuck", HOUR, NONE)));

        assertThatThrownBy(stuck::unlock).isInstanceOf(LockException.class).hasCauseInstanceOf(LockLostException.class);
    }

    @Test
    void extensionSetsANewLockAtLeastForOnlyIfItAsksForOne() {
        for (Duration atLeast : List.of(NONE, HOUR)) {
            assertThat(millisLeft("extended")).isNegative();
            new DefaultLockingTaskExecutor(alice.alongside(previousProvider()))
                    .executeWithLock(
                            (Runnable) () -> LockExtender.extendActiveLock(HOUR, atLeast),
                            task("extended", HOUR, NONE));
        }

        assertThat(millisLeft("extended")).isGreaterThan(HOUR.minus(SOON).toMillis());
    }

    @Test
    void lockThatWasRemovedCannotBeExtended() {
        SimpleLock held = alice.lock(task("removed", HOUR, NONE)).orElseThrow();
        BOB.forceRelease("removed", BOB.inspect("removed").orElseThrow().token());

        assertThat(held.extend(HOUR, NONE)).isEmpty();
    }

    @Test
    void outageIsAnExceptionAndGivesBackThePreviousProvidersLock() {
        try (RedisServer own = RedisServer.start();
                LockClient client = connect(own)) {
            LockProvider both = new HoldfastLockProvider(client).alongside(previousProvider());
            own.kill();

            assertThatThrownBy(() -> both.lock(task("outage", HOUR, NONE)))
                    .isInstanceOf(LockException.class)
                    .hasCauseInstanceOf(LockUnavailableException.class);

            assertThat(runs(previousProvider(), task("outage", HOUR, NONE))).isTrue();
        }
    }

    @Test
    void noDeployOfAMoveInTwoStepsRunsATickTwice() {
        LockProvider before = previousProvider();
        LockProvider during = alice.alongside(previousProvider());

        assertThat(runsOfOneTick("first-a", before, during)).isOne();
        assertThat(runsOfOneTick("first-b", during, before)).isOne();
        assertThat(runsOfOneTick("second-a", during, bob)).isOne();
        assertThat(runsOfOneTick("second-b", bob, during)).isOne();
        assertThat(runsOfOneTick("at-once", before, bob))
                .as("a move in one step")
                .isEqualTo(2);
    }

    private static long runsOfOneTick(String name, LockProvider earlier, LockProvider later) {
        return (runs(earlier, task(name, HOUR, HOUR)) ? 1 : 0) + (runs(later, task(name, HOUR, HOUR)) ? 1 : 0);
    }

    private static boolean runs(LockProvider provider, LockConfiguration task) {
        AtomicInteger runs = new AtomicInteger();
        new DefaultLockingTaskExecutor(provider).executeWithLock((Runnable) runs::incrementAndGet, task);
        return runs.get() == 1;
    }

    /** Locks as ShedLock's own Redis providers do: with one string that expires. */
    private static LockProvider previousProvider() {
        return task -> {
            String key = "job-lock:default:" + task.getName();
            return Optional.ofNullable(REDIS.call(
                            "SET",
                            key,
                            "held",
                            "NX",
                            "PX",
                            task.getLockAtMostFor().toMillis()))
                    .map(granted -> new ExpiringKey(key, task.getLockAtLeastUntil()));
        };
    }

    private static LockConfiguration task(String name, Duration atMost, Duration atLeast) {
        return new LockConfiguration(Instant.now(), name, atMost, atLeast);
    }

    private static long millisLeft(String name) {
        return REDIS.callLong("PTTL", "lock:" + name);
    }

    private static LockClient connect(RedisServer server) {
        Topology topology =
                Topology.single(server.uri()).withRecoveryGrace(NONE).withCommandTimeout(SOON);
        return LockClient.create(JedisBackend.connect(topology));
    }

    private record ExpiringKey(String key, Instant atLeastUntil) implements SimpleLock {
        @Override
        public void unlock() {
            REDIS.call("PEXPIREAT", key, atLeastUntil.toEpochMilli());
        }

        @Override
        public Optional<SimpleLock> extend(Duration atMost, Duration atLeast) {
            REDIS.call("PEXPIRE", key, atMost.toMillis());
            return Optional.of(new ExpiringKey(key, Instant.now().plus(atLeast)));
        }
    }
}
