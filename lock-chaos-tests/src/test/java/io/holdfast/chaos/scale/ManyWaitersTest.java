package io.holdfast.chaos.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockClient;
import io.holdfast.LockHolder;
import io.holdfast.LockTimeoutException;
import io.holdfast.Topology;
import io.holdfast.chaos.load.RedisUsage;
import io.holdfast.chaos.load.WaiterKind;
import io.holdfast.chaos.load.WaitingCrowd;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What very many waiters cost Redis, counted in requests. {@code -Dscale.waiters=100000} sets their number in every case. */
@Isolated("It fills the machine.")
@Timeout(1_800)
@Tag("full")
class ManyWaitersTest {
    /** So long that the holders renew nothing during a test. */
    private static final Duration LEASE = Duration.ofHours(1);

    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("scale.patience", 120));

    /** Twice the budget of polls. */
    private static final double IDLE_SCRIPTS_PER_SECOND = 666;

    private static final double SCRIPTS_PER_KEY = 8;
    private static final double COMMANDS_PER_SCRIPT = 40;

    @ParameterizedTest
    @CsvSource(textBlock = """
            JEDIS,   SINGLE,      PLAIN,  one,  5000
            LETTUCE, SINGLE,      PLAIN,  many, 5000
            JEDIS,   SINGLE,      FAIR,   one,  20000
            JEDIS,   SINGLE,      FAIR,   many, 5000
            LETTUCE, SINGLE,      SHARED, one,  5000
            JEDIS,   SINGLE,      SHARED, many, 5000
            JEDIS,   SINGLE,      PATH,   one,  5000
            JEDIS,   SINGLE,      PATH,   many, 5000
            JEDIS,   SINGLE,      NAMES,  one,  2000
            JEDIS,   SINGLE,      NAMES,  many, 3000
            JEDIS,   FIVE_MASTER, SHARED, one,  3000
            JEDIS,   FIVE_MASTER, PLAIN,  many, 8000
            """)
    void theyAskLittleWhileNothingMovesAndAreServedAtAFixedCostEach(
            Carrier carrier, Layout layout, WaiterKind kind, String names, int usually) throws Exception {
        int waiters = Integer.getInteger("scale.waiters", usually);
        try (Deployment redis = Deployment.start(layout);
                LockClient holding = carrier.connect(topology(redis));
                LockClient waiting = LockClient.create(carrier.backend(topology(redis)))) {
            WaitingCrowd crowd = new WaitingCrowd(redis, kind, holding, names.equals("one") ? 1 : waiters, LEASE);

            crowd.startWaiting(waiting, waiters);

            await().atMost(PATIENCE)
                    .pollInSameThread()
                    .untilAsserted(
                            () -> assertThat(crowd.idle(Duration.ofMillis(1500)).scriptsPerSecond())
                                    .as("scripts a second while nothing moves")
                                    .isLessThan(IDLE_SCRIPTS_PER_SECOND));
            waiting.lock("free").tryAcquire().orElseThrow().close();
            RedisUsage serving = crowd.serve(PATIENCE);
            int keys = kind == WaiterKind.PATH || kind == WaiterKind.NAMES ? 2 * waiters : waiters;
            double allowed = SCRIPTS_PER_KEY * keys + IDLE_SCRIPTS_PER_SECOND * serving.seconds();
            assertThat(serving.scripts()).as("scripts in %s", serving).isLessThan(allowed);
            assertThat(serving.commands())
                    .as("commands in %s", serving)
                    .isLessThan(COMMANDS_PER_SCRIPT * serving.scripts());
        }
    }

    /** A call that gives up releases its place, and asks nothing to learn who holds the lock. */
    @ParameterizedTest
    @CsvSource({"PLAIN, one", "PLAIN, many", "SHARED, one"})
    void thoseThatTimeOutTogetherNameTheHolderWithoutAsking(WaiterKind kind, String names) throws Exception {
        int waiters = Integer.getInteger("scale.waiters", 2000);
        int keys = names.equals("one") ? 1 : waiters;
        try (Deployment redis = Deployment.start(Layout.SINGLE);
                LockClient waiting = LockClient.create(Carrier.JEDIS.backend(redis.topology()))) {
            // Holders that are only written to Redis send nothing, so every script is the waiters'.
            redis.masters()
                    .get(0)
                    .call(
                            "EVAL",
                            "for i = 0, ARGV[1] - 1 do redis.call('HSET', 'lock:' .. i, 'hf1:a:1', 'x 7 1 4711@web1') end",
                            0,
                            keys);
            Duration wait = Duration.ofSeconds(5 + waiters / 4000);
            long deadline = System.nanoTime() + wait.toNanos();
            List<CompletableFuture<Object>> ends = IntStream.range(0, waiters)
                    .mapToObj(waiter -> kind.awaited(waiting, Integer.toString(waiter % keys))
                            .acquireAsync(wait)
                            .<Object>handle((held, failure) -> failure instanceof LockTimeoutException timeout
                                    ? timeout.holder().map(LockHolder::process).orElse("unnamed")
                                    : String.valueOf(failure)))
                    .toList();
            await().atMost(PATIENCE)
                    .until(() -> deadline - System.nanoTime()
                            < Duration.ofMillis(500).toNanos());
            RedisUsage before = RedisUsage.of(redis);

            Map<Object, Long> outcomes =
                    ends.stream().collect(Collectors.groupingBy(CompletableFuture::join, Collectors.counting()));

            RedisUsage ending = RedisUsage.of(redis).since(before);
            assertThat(outcomes).containsOnlyKeys("4711@web1");
            assertThat(ending.scripts())
                    .as("scripts in %s", ending)
                    .isLessThan(waiters + (long) (IDLE_SCRIPTS_PER_SECOND * ending.seconds()));
        }
    }

    private static Topology topology(Deployment redis) {
        Topology topology = redis.topology().withRecoveryGrace(Duration.ZERO);
        return redis.layout() == Layout.FIVE_MASTER ? topology.withMaxLease(LEASE) : topology;
    }
}
