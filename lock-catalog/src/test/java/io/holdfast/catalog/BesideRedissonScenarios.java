package io.holdfast.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.redisson.RedissonBackend;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** What holds between Holdfast and plain Redisson on every topology, and the means to test it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BesideRedissonScenarios {
    static final Duration SOON = Duration.ofSeconds(30);

    /** A waiter that is not woken asks again after two thirds of a second, so this many waits would outlast SOON. */
    private static final int MORE_WAITS_THAN_POLLING_ALLOWS = 60;

    static final LockOptions OUTLASTING = LockOptions.defaults().withLease(Lease.fixed(Duration.ofMinutes(10)));

    enum Backend {
        JEDIS(JedisBackend::connect),
        LETTUCE(LettuceBackend::connect),
        ADAPTER(RedissonBackend::connect);

        private final Function<Topology, LockBackend> connect;

        Backend(Function<Topology, LockBackend> connect) {
            this.connect = connect;
        }

        LockClient besideRedisson(Topology topology) {
            return LockClient.builder(connect.apply(topology.withCommandTimeout(SOON)))
                    .keyPrefix("")
                    .besideRedisson(true)
                    .build();
        }
    }

    private static final int TURNS = 50;
    private static final int THREADS = 3;

    private final Layout layout;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final AtomicInteger inside = new AtomicInteger();
    Deployment redis;
    RedissonClient redisson;
    String name = UUID.randomUUID().toString();

    BesideRedissonScenarios(Layout layout) {
        this.layout = layout;
    }

    @BeforeAll
    void start() {
        redis = Deployment.start(layout);
        Config config = new Config().setNettyThreads(2).setLockWatchdogTimeout(600_000);
        if (layout == Layout.CLUSTER) {
            config.useClusterServers()
                    .addNodeAddress(redis.masters().get(0).uri())
                    .setTimeout((int) SOON.toMillis())
                    .setMasterConnectionMinimumIdleSize(1)
                    .setSlaveConnectionMinimumIdleSize(1);
        } else {
            config.useSingleServer()
                    .setAddress(redis.master().uri())
                    .setTimeout((int) SOON.toMillis())
                    .setConnectionMinimumIdleSize(1);
        }
        redisson = Redisson.create(config);
    }

    @AfterEach
    void closeClients() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
        name = UUID.randomUUID().toString();
    }

    @AfterAll
    void stop() {
        redisson.shutdown(0, 100, TimeUnit.MILLISECONDS);
        redis.close();
    }

    @ParameterizedTest
    @EnumSource
    void releaseWakesRedisson(Backend backend) throws Exception {
        assertWakesRedisson(clientOn(backend).lock(name, OUTLASTING).acquire(SOON));
    }

    @ParameterizedTest
    @EnumSource(names = {"JEDIS", "LETTUCE"})
    void redissonsReleaseWakesAWaiterThatLaterStopsListening(Backend backend) throws Exception {
        assertWokenByRedisson(clientOn(backend));

        soon().until(() -> !isListenedTo());
    }

    @ParameterizedTest
    @EnumSource
    @Tag("full")
    void underLoadNeitherOverlapsNorStarves(Backend backend) throws Exception {
        List<Function<Runnable, Callable<?>>> sides =
                List.of(through(clientOn(backend)), through(clientOn(backend)), this::throughRedisson);
        List<CountDownLatch> turnsDue = new ArrayList<>();
        List<Callable<?>> visits = new ArrayList<>();
        for (Function<Runnable, Callable<?>> side : sides) {
            CountDownLatch due = new CountDownLatch(TURNS);
            turnsDue.add(due);
            visits.add(side.apply(() -> stayAlone(due)));
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        closeLater(threads::shutdownNow);
        CountDownLatch allStarted = new CountDownLatch(visits.size() * THREADS);
        List<Future<?>> visitors = new ArrayList<>();
        for (int index = 0; index < visits.size() * THREADS; index++) {
            Callable<?> visit = visits.get(index / THREADS);
            visitors.add(threads.submit(() -> {
                allStarted.countDown();
                allStarted.await();
                // Nobody lets up until everybody has had their turns.
                while (turnsDue.stream().anyMatch(due -> due.getCount() > 0)) {
                    visit.call();
                }
                return null;
            }));
        }

        for (Future<?> visitor : visitors) {
            visitor.get(2 * SOON.toSeconds(), TimeUnit.SECONDS);
        }

        assertThat(turnsDue).extracting(CountDownLatch::getCount).containsOnly(0L);
    }

    void assertWakesRedisson(LockHandle held) throws Exception {
        Future<Void> waiting = plain().lockAsync();
        soon().until(this::isListenedTo);
        // Redisson tries once more when it has subscribed, and this follows that try or gives it time.
        assertThat(plain().tryLock()).isFalse();

        held.close();

        waiting.get(SOON.toSeconds(), TimeUnit.SECONDS);
        assertThat(plain().isHeldByCurrentThread()).isTrue();
    }

    void assertWokenByRedisson(LockClient client) throws Exception {
        long deadline = System.nanoTime() + SOON.toNanos();
        for (int round = 0; round < MORE_WAITS_THAN_POLLING_ALLOWS; round++) {
            CompletableFuture<LockHandle> waiting = waitBehindRedisson(client);
            plain().unlock();
            waiting.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS).close();
        }
    }

    CompletableFuture<LockHandle> waitBehindRedisson(LockClient client) {
        plain().lock();
        CompletableFuture<LockHandle> waiting = client.lock(name).acquireAsync(SOON);
        soon().until(() -> client.inspect(name).orElseThrow().waiters() == 1);
        assertThat(waiting).isNotDone();
        return waiting;
    }

    LockClient clientOn(Backend backend) {
        return closeLater(backend.besideRedisson(redis.topology()));
    }

    RLock plain() {
        return redisson.getLock(name);
    }

    String channel() {
        return "redisson_lock__channel:{" + name + "}";
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    private Function<Runnable, Callable<?>> through(LockClient client) {
        return work -> () -> {
            try (LockHandle held = client.lock(name).acquire(SOON)) {
                work.run();
                return held.token();
            }
        };
    }

    private Callable<?> throughRedisson(Runnable work) {
        RLock lock = plain();
        return () -> {
            assertThat(lock.tryLock(SOON.toSeconds(), TimeUnit.SECONDS))
                    .as("Redisson gets a turn")
                    .isTrue();
            try {
                work.run();
                return null;
            } finally {
                lock.unlock();
            }
        };
    }

    private void stayAlone(CountDownLatch due) {
        assertThat(inside.incrementAndGet()).as("holders at once").isOne();
        redis.masterOf(name).call("PING");
        due.countDown();
        inside.decrementAndGet();
    }

    boolean isListenedTo() {
        return redis.servers().stream()
                .anyMatch(server -> listens(server, "CHANNELS") || listens(server, "SHARDCHANNELS"));
    }

    private boolean listens(RedisServer server, String kind) {
        return server.callList("PUBSUB", kind).contains(channel());
    }

    static ConditionFactory soon() {
        return await().atMost(SOON).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(2));
    }
}
