package io.holdfast.candidates;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.Topology;
import io.holdfast.internal.node.Slots;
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
import java.util.concurrent.CopyOnWriteArrayList;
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
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RFencedLock;
import org.redisson.api.RLock;
import org.redisson.api.RTopic;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.LongCodec;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** A rolling deploy: plain {@code RLock}s and clients with the migration option, on one key. */
class BesideRedissonTest {
    private static final Duration SOON = Duration.ofSeconds(30);

    /** A waiter that is not woken asks again after two thirds of a second, so this many waits would outlast SOON. */
    private static final int MORE_WAITS_THAN_POLLING_ALLOWS = 60;

    private static final LockOptions OUTLASTING = LockOptions.defaults().withLease(Lease.fixed(Duration.ofMinutes(10)));

    private static final String ABSENTEE = "hf1:absent:1";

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

    @Test
    void redlockRefusesIt() {
        try (Deployment redis = Deployment.start(Layout.FIVE_MASTER);
                LockClient client = Backend.JEDIS.besideRedisson(redis.topology())) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> client.lock("order"))
                    .withMessageContaining("Leave out besideRedisson");
        }
    }

    @Nested
    class OnOneServer extends Scenarios {
        OnOneServer() {
            super(Layout.SINGLE);
        }

        @ParameterizedTest
        @EnumSource(names = {"JEDIS", "LETTUCE"})
        void waiterListensAgainAfterItsConnectionWasCut(Backend backend) throws Exception {
            redis.master().call("ACL", "SETUSER", "cut", "on", ">secret", "~*", "&*", "+@all");
            LockClient client = closeLater(backend.besideRedisson(redis.topology("cut", "secret")));
            assertWokenByRedisson(client);

            redis.master().call("CLIENT", "KILL", "TYPE", "pubsub", "USER", "cut");

            assertWokenByRedisson(client);
        }

        @ParameterizedTest
        @EnumSource(names = {"JEDIS", "LETTUCE"})
        void userWithoutRightsToRedissonsChannelsStillLocks(Backend backend) throws Exception {
            redis.master().call("ACL", "SETUSER", "deaf", "on", ">secret", "~*", "resetchannels", "+@all");
            LockClient client = closeLater(backend.besideRedisson(redis.topology("deaf", "secret")));

            CompletableFuture<LockHandle> waiting = waitBehindRedisson(client);
            plain().unlock();
            waiting.get().close();

            assertThat(plain().isLocked()).isFalse();
        }

        @Test
        void releaseOfAPathWakesRedissonOnItsRoot() throws Exception {
            assertWakesRedisson(clientOn(Backend.JEDIS)
                    .lock(LockPath.of(name, "north"), OUTLASTING)
                    .acquire(SOON));
        }

        @Test
        void fencedLockAndHoldfastExcludeAndWakeEachOther() throws Exception {
            LockClient client = clientOn(Backend.JEDIS);
            RFencedLock fenced = redisson.getFencedLock(name);
            fenced.lockAndGetToken();
            assertThat(client.lock(name).tryAcquire()).isEmpty();
            fenced.unlock();
            LockHandle held = client.lock(name, OUTLASTING).acquire(SOON);
            Future<Long> waiting = fenced.lockAndGetTokenAsync();
            soon().until(this::isListenedTo);
            assertThat(fenced.tryLockAndGetToken()).isNull();

            held.close();

            assertThat(waiting.get(SOON.toSeconds(), TimeUnit.SECONDS)).isPositive();
        }

        @Test
        void adapterWakesRedissonPastADeadWaiter() throws Exception {
            LockHandle held = clientOn(Backend.ADAPTER).lock(name, OUTLASTING).acquire(SOON);
            enqueueAbsentee("x wake");

            assertWakesRedisson(held);
        }

        @Test
        void turnForRedissonIsAnnouncedToTheFirstWaiter() throws Exception {
            LockClient client = clientOn(Backend.JEDIS);
            redisson.getTopic(channel(), LongCodec.INSTANCE).addListener(Long.class, (channel, message) -> {});
            List<String> heard = overhearAbsentee();
            LockHandle held = client.lock(name).acquire(SOON);
            enqueueAbsentee("x hand-over");
            // Only a hold that spans a tick leaves a turn.
            soon().until(() -> client.inspect(name).orElseThrow().age().toMillis() > 50);

            held.close();

            soon().untilAsserted(() -> assertThat(heard).containsExactly("wake " + ABSENTEE + " 1"));
        }

        @Test
        void fairReaderThatEntersWakesTheNext() throws Exception {
            List<String> heard = overhearAbsentee();
            LockClient client = clientOn(Backend.JEDIS);
            redis.master().call("HSET", name, "somebody", "1");
            CompletableFuture<LockHandle> first =
                    client.readWriteLock(name, OUTLASTING.withFair(true)).read().acquireAsync(SOON);
            soon().until(() -> client.inspect(name).orElseThrow().waiters() == 1);
            enqueueAbsentee("s wake");

            redis.master().call("DEL", name);

            closeLater(first.get());
            soon().untilAsserted(() -> assertThat(heard).contains("wake " + ABSENTEE + " 1"));
        }

        @Test
        void tryDoesNotStandBackFromAFreeLock() {
            LockClient client = clientOn(Backend.JEDIS);
            redisson.getTopic(channel(), LongCodec.INSTANCE).addListener(Long.class, (channel, message) -> {});

            for (int round = 0; round < 2_000; round++) {
                client.lock(name).tryAcquire().orElseThrow().close();
            }

            assertThat(client.inspect(name)).isEmpty();
        }

        /** Puts a waiter last in the queue that never asks again. */
        private void enqueueAbsentee(String terms) {
            String script = """
                    local helper, now = '\\255{' .. ARGV[1], redis.call('TIME')[1]
                    redis.call('HSET', helper .. '}w:' .. KEYS[1], ARGV[2], ARGV[3] .. ' ' .. (now + 60) .. '000000 1 0 -')
                    redis.call('ZADD', helper .. '}q:' .. KEYS[1], (now + 1) .. '000000', ARGV[2])
                    """;
            redis.master().call("EVAL", script, 1, name, Slots.tag(Slots.of(name.getBytes(UTF_8))), ABSENTEE, terms);
        }

        private List<String> overhearAbsentee() {
            List<String> heard = new CopyOnWriteArrayList<>();
            RTopic inbox = redisson.getTopic("inbox:absent", StringCodec.INSTANCE);
            inbox.addListener(String.class, (channel, message) -> heard.add(message));
            closeLater(inbox::removeAllListeners);
            return heard;
        }
    }

    @Nested
    class UnderSentinel extends Scenarios {
        UnderSentinel() {
            super(Layout.MASTER_REPLICA);
        }
    }

    @Nested
    class OnACluster extends Scenarios {
        OnACluster() {
            super(Layout.CLUSTER);
        }

        @ParameterizedTest
        @EnumSource(names = {"JEDIS", "LETTUCE"})
        void waiterFollowsTheChannelWhenItsSlotMoves(Backend backend) throws Exception {
            LockClient client = clientOn(backend);
            assertWokenByRedisson(client);

            redis.beginMigration(name).finish();

            assertWokenByRedisson(client);
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    @Execution(ExecutionMode.SAME_THREAD)
    abstract static class Scenarios {
        private static final int TURNS = 50;
        private static final int THREADS = 3;

        private final Layout layout;
        private final Deque<AutoCloseable> opened = new ArrayDeque<>();
        private final AtomicInteger inside = new AtomicInteger();
        Deployment redis;
        RedissonClient redisson;
        String name = UUID.randomUUID().toString();

        Scenarios(Layout layout) {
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
}
