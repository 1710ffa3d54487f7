package io.holdfast.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockPath;
import io.holdfast.catalog.BesideRedissonScenarios.Backend;
import io.holdfast.internal.node.Slots;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RFencedLock;
import org.redisson.api.RTopic;
import org.redisson.client.codec.LongCodec;
import org.redisson.client.codec.StringCodec;

/** A rolling deploy: plain {@code RLock}s and clients with the migration option, on one key. */
@Execution(ExecutionMode.CONCURRENT)
class BesideRedissonTest {
    private static final String ABSENTEE = "hf1:absent:1";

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
    class OnOneServer extends BesideRedissonScenarios {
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
            assertThat(fenced.tryLock()).isFalse();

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
        void crowdOfFairReadersIsNotWokenOverAndOver() throws Exception {
            int readers = 40;
            List<LockClient> clients = List.of(clientOn(Backend.JEDIS), clientOn(Backend.LETTUCE));
            LockHandle held = clients.get(0).lock(name, OUTLASTING).acquire(SOON);
            List<CompletableFuture<LockHandle>> waiting = IntStream.range(0, readers)
                    .mapToObj(index -> clients.get(index % 2)
                            .readWriteLock(name, OUTLASTING.withFair(true))
                            .read()
                            .acquireAsync(SOON))
                    .toList();
            soon().until(() -> clients.get(0).inspect(name).orElseThrow().waiters() == readers);
            long before = redis.master().commandCalls().getOrDefault("publish", 0L);

            held.close();

            for (CompletableFuture<LockHandle> reader : waiting) {
                closeLater(reader.get());
            }
            // Once by the release, and once by the reader ahead.
            assertThat(redis.master().commandCalls().get("publish") - before).isLessThanOrEqualTo(2L * readers + 2);
        }

        @ParameterizedTest
        @ValueSource(booleans = {true, false})
        void readerThatEntersWakesTheNext(boolean fair) throws Exception {
            List<String> heard = overhearAbsentee();
            LockClient client = clientOn(Backend.JEDIS);
            redis.master().call("HSET", name, "somebody", "1");
            CompletableFuture<LockHandle> first =
                    client.readWriteLock(name, OUTLASTING.withFair(fair)).read().acquireAsync(SOON);
            soon().until(() -> client.inspect(name).orElseThrow().waiters() == 1);
            enqueueAbsentee("s wake");

            redis.master().call("DEL", name);

            closeLater(first.get());
            soon().untilAsserted(() -> assertThat(heard).contains("wake " + ABSENTEE + " 1"));
        }

        @Test
        void readerThatEntersLetsInAllBehindItWhoLackTheOption() throws Exception {
            LockClient client = clientOn(Backend.JEDIS);
            redis.master().call("HSET", name, "somebody", "1");
            CompletableFuture<LockHandle> first =
                    client.readWriteLock(name, OUTLASTING.withFair(true)).read().acquireAsync(SOON);
            soon().until(() -> client.inspect(name).orElseThrow().waiters() == 1);
            enqueue("hf1:absent:2", "s fair");
            enqueue("hf1:absent:3", "s fair");

            redis.master().call("DEL", name);

            closeLater(first.get());
            assertThat(client.inspect(name).orElseThrow().holders()).isEqualTo(3);
        }

        @Test
        void nobodyIsHandedTheLockPastAWokenWaiterThatItConflictsWith() throws Exception {
            LockClient client = clientOn(Backend.JEDIS);
            LockHandle held = client.lock(name, OUTLASTING).acquire(SOON);
            enqueue("hf1:absent:2", "is wake");
            enqueue("hf1:absent:3", "ix wake");
            enqueue("hf1:absent:4", "s fair");

            held.close();

            assertThat(redis.master().callLong("HLEN", name)).as("holders").isZero();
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

        private void enqueueAbsentee(String terms) {
            enqueue(ABSENTEE, terms);
        }

        /** Puts a waiter last in the queue that never asks again. */
        private void enqueue(String owner, String terms) {
            String script = """
                    local helper, now = '\\255{' .. ARGV[1], redis.call('TIME')[1]
                    redis.call('HSET', helper .. '}w:' .. KEYS[1], ARGV[2], ARGV[3] .. ' ' .. (now + 60) .. '000000 1 0 -')
                    redis.call('ZADD', helper .. '}q:' .. KEYS[1], (now + 1) .. '000000', ARGV[2])
                    """;
            redis.master().call("EVAL", script, 1, name, Slots.tag(Slots.of(name.getBytes(UTF_8))), owner, terms);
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
    class UnderSentinel extends BesideRedissonScenarios {
        UnderSentinel() {
            super(Layout.MASTER_REPLICA);
        }
    }

    @Nested
    class OnACluster extends BesideRedissonScenarios {
        OnACluster() {
            super(Layout.CLUSTER);
        }

        @ParameterizedTest
        @EnumSource(names = {"JEDIS", "LETTUCE"})
        void waiterFollowsTheChannelWhenItsSlotMoves(Backend backend) throws Exception {
            LockClient client = clientOn(backend);
            assertWokenByRedisson(client);

            redis.beginMigration(name).finish();
            soon().until(this::redissonKnowsTheMaster);

            assertWokenByRedisson(client);
        }

        /** While Redisson updates its map of slots, a moved one has no master there, and its own calls can throw. */
        private boolean redissonKnowsTheMaster() {
            var known = ((Redisson) redisson)
                    .getCommandExecutor()
                    .getConnectionManager()
                    .getEntry(name);
            return known != null
                    && known.getClient().getAddr().getPort()
                            == redis.masterOf(name).port();
        }
    }
}
