package io.holdfast.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.BackendOptions;
import io.holdfast.DistributedLock;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.LockOptions;
import io.holdfast.Topology;
import io.holdfast.spi.Ask;
import io.holdfast.spi.Attempt;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Ticket;
import io.holdfast.spi.TicketListener;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Trap;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.NameMapper;
import org.redisson.config.ReadMode;

class RedissonBackendTest extends Rig {
    private static final String NAME = "invoice:42";
    private static final String KEY = "lock:" + NAME;
    private static final LockRequest REQUEST = LockRequest.exclusive(new LockKey("lock:", NAME), Lease.fixed(LONG));
    private static final BackendOptions PATIENT = BackendOptions.defaults().withCommandTimeout(Duration.ofSeconds(10));

    @Test
    void refusesAMapperForASingleServer() {
        Topology mapped = Topology.single("127.0.0.1:1").withAddressMapper(address -> address);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedissonBackend.connect(mapped))
                .withMessageContaining("maps only");
    }

    @Test
    void aClientsFirstTryLeavesAnInterruptSet() throws Exception {
        RedissonClient client =
                application(server.uri(), config -> config.useSingleServer().setPingConnectionInterval(0));
        LockClient locks = closeLater(LockClient.create(RedissonBackend.using(client, PATIENT)));

        Thread.currentThread().interrupt();
        locks.lock(NAME).tryAcquire().orElseThrow().close();

        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void adapterAndPlainLockOnOneClientExcludeAndWakeEachOther() throws Exception {
        RedissonClient client = application(server.uri(), config -> {});
        LockClient locks = closeLater(LockClient.create(RedissonBackend.using(client, PATIENT)));
        RLock plain = client.getLock(KEY);

        plain.lock(5, TimeUnit.MINUTES);
        assertThat(locks.lock(NAME).tryAcquire()).isEmpty();
        CompletableFuture<LockHandle> ours = locks.lock(NAME).acquireAsync(LONG);
        plain.unlock();
        LockHandle held = result(ours);

        assertThat(plain.tryLock()).isFalse();
        held.extend(Duration.ofMinutes(5));
        soon().until(() -> server.callList("PUBSUB", "CHANNELS", "redisson*").isEmpty());
        CompletableFuture<Void> theirs = plain.lockAsync(1).toCompletableFuture();
        soon().until(() -> !server.callList("PUBSUB", "CHANNELS", "redisson*").isEmpty());
        assertThat(theirs).isNotDone();
        held.close();
        result(theirs);

        locks.close();
        assertThat(plain.isHeldByThread(1)).isTrue();
    }

    @Test
    void permitsAndAPlainLockExcludeAndWakeEachOther() throws Exception {
        RedissonClient client = application(server.uri(), config -> {});
        DistributedLock semaphore = closeLater(LockClient.create(RedissonBackend.using(client, PATIENT)))
                .semaphore(NAME, 2);
        RLock plain = client.getLock(KEY);

        plain.lock(5, TimeUnit.MINUTES);
        assertThat(semaphore.tryAcquire()).isEmpty();
        List<CompletableFuture<LockHandle>> ours = List.of(semaphore.acquireAsync(LONG), semaphore.acquireAsync(LONG));
        plain.unlock();
        LockHandle last = result(ours.get(1));
        result(ours.get(0)).close();

        assertThat(plain.tryLock()).isFalse();
        last.extend(Duration.ofMinutes(5));
        CompletableFuture<Void> theirs = plain.lockAsync(1).toCompletableFuture();
        last.close();
        result(theirs);
    }

    @ParameterizedTest
    @ValueSource(strings = {"é", "{tenant}:a"})
    void waiterIsWokenOnRedissonsChannel(String name) {
        String key = "lock:" + name;
        String channel = "redisson_lock__channel:" + (name.contains("{") ? key : "{" + key + "}");
        server.call("HSET", key, "holder", "1");
        AtomicInteger wakeUps = new AtomicInteger();
        Ticket ticket = prepared(Topology.single(server.uri()).withCommandTimeout(LONG))
                .begin(
                        LockRequest.exclusive(new LockKey("lock:", name), Lease.renewing(LONG)),
                        new WakeUpCounter(wakeUps));
        AtomicInteger asks = new AtomicInteger();

        // The two subscriptions wake it once each, so a third time can only be for a message.
        soon().until(() -> {
            result(ticket.attempt(new Ask(asks.incrementAndGet(), LONG, CallMode.NON_BLOCKING)));
            return server.callLong("PUBLISH", channel, "0") == 1 && wakeUps.get() > 2;
        });
    }

    @Test
    void timeSpentInRedissonsLockIsNotTakenFromTheLease() throws InterruptedException {
        LockClient locks = closeLater(LockClient.create(
                RedissonBackend.connect(Topology.single(proxy.uri()).withCommandTimeout(LONG))));
        Trap slow = proxy.holdRequest(request -> request.contains(KEY));
        CompletableFuture<LockHandle> request = locks.lock(
                        NAME, LockOptions.defaults().withLease(Lease.fixed(LONG)))
                .acquireAsync(LONG);
        slow.awaitSprung();
        TimeUnit.MILLISECONDS.sleep(BRIEF.toMillis());
        long openedAt = System.nanoTime();
        slow.release();

        LockHandle held = result(request);

        Duration inRedis = Duration.ofMillis(server.callLong("PTTL", KEY));
        Duration remaining = held.remaining();
        Duration allowingForDrift = LONG.minus(LONG.dividedBy(50));
        assertThat(remaining).isBetween(allowingForDrift.minusNanos(System.nanoTime() - openedAt), inRedis);
    }

    /** Redisson wakes one waiter of a client, and one that was cancelled does not pass the word on. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void abandonedWaitSwallowsNoWakeUpOfAPlainLock(boolean byClosing) {
        RedissonClient client = application(server.uri(), config -> {});
        LockClient locks = closeLater(LockClient.create(RedissonBackend.using(client, PATIENT)));
        RLock plain = client.getLock(KEY);
        plain.lock(5, TimeUnit.MINUTES);
        CompletableFuture<LockHandle> ours = locks.lock(NAME).acquireAsync(LONG);
        // A waiter of Redisson's tries once before it subscribes, and once after.
        awaitRefusals(3);
        CompletableFuture<Void> theirs = plain.lockAsync(-1).toCompletableFuture();
        awaitRefusals(5);

        if (byClosing) {
            locks.close();
        } else {
            ours.cancel(false);
        }
        plain.unlock();

        result(theirs);
        assertThat(plain.isHeldByThread(-1)).isTrue();
    }

    @Test
    void poolFullOfBlockingCommandsStopsNoLock() throws Exception {
        RedissonClient client =
                application(server.uri(), config -> config.useSingleServer().setConnectionPoolSize(1));
        LockClient locks = closeLater(LockClient.create(RedissonBackend.using(client)));
        CompletableFuture<Object> blocked =
                client.getBlockingQueue("jobs").takeAsync().toCompletableFuture();
        soon().until(() -> "1".equals(server.info("clients").get("blocked_clients")));

        try (LockHandle held = locks.lock(NAME).acquire(LONG)) {
            assertThat(locks.inspect(NAME)).map(LockInfo::token).contains(held.token());
        }

        server.call("RPUSH", "jobs", "one");
        result(blocked);
        locks.lock(NAME).acquire(LONG).close();
        soon().until(() -> server.callLong("EXISTS", KEY) == 0);
    }

    @Test
    void holderOnAReplicatedClientFindsThePromotedServerBeforeRedissonDoes() throws Exception {
        RedisServer replica = closeLater(RedisServer.start());
        replica.call("REPLICAOF", "127.0.0.1", proxy.port());
        proxy.cut();
        Config config = smallConfig();
        config.useReplicatedServers()
                .addNodeAddress(replica.uri(), server.uri())
                .setScanInterval(600_000)
                .setReadMode(ReadMode.MASTER)
                .setMasterConnectionMinimumIdleSize(1);
        LockClient locks = closeLater(LockClient.create(RedissonBackend.using(application(config), PATIENT)));
        LockHandle held = locks.lock(NAME).acquire(LONG);

        server.freeze();
        replica.call("CONFIG", "RESETSTAT");
        // Were the servers asked in turn, each of these questions would first wait ten seconds for the silent one.
        soon().until(() -> replica.commandCalls().getOrDefault("ping", 0L) >= 8);
        replica.call("REPLICAOF", "NO", "ONE");

        soon().until(() -> replica.callLong("EXISTS", KEY) == 1);
        held.close();
        server.kill();
    }

    @Test
    void redlockOnSuppliedClientsTakesTheKeyOnAMajority() throws Exception {
        List<RedisServer> masters = List.of(server, closeLater(RedisServer.start()), closeLater(RedisServer.start()));
        List<RedissonClient> clients = masters.stream()
                .map(master -> application(master.uri(), config -> config.setLazyInitialization(true)))
                .toList();
        LockClient locks = closeLater(LockClient.create(RedissonBackend.using(clients, PATIENT)));

        try (LockHandle held = locks.lock(NAME).acquire(LONG)) {
            assertThat(held.isHeld()).isTrue();
            assertThat(masters.stream().filter(master -> master.callLong("EXISTS", KEY) == 1))
                    .hasSizeGreaterThan(1);
        }
        soon().until(() -> masters.stream().allMatch(master -> master.callLong("EXISTS", KEY) == 0));
    }

    @Test
    void clientsThatCannotWorkAreRefusedWithTheReason() {
        RedissonClient plain = application(server.uri(), config -> {});
        RedissonClient mapping = application(
                server.uri(),
                config -> config.setNameMapper(new NameMapper() {
                    @Override
                    public String map(String name) {
                        return "app:" + name;
                    }

                    @Override
                    public String unmap(String name) {
                        return name.substring("app:".length());
                    }
                }));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedissonBackend.using(mapping))
                .withMessageContaining("NameMapper");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedissonBackend.using(List.of(plain, plain, plain), PATIENT))
                .withMessageContaining("twice");
        plain.shutdown(0, 100, TimeUnit.MILLISECONDS);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedissonBackend.using(plain))
                .withMessageContaining("shut down");
    }

    private LockBackend prepared(Topology topology) {
        LockBackend backend = closeLater(RedissonBackend.connect(topology));
        result(backend.prepare(REQUEST.key().prefix(), new LockListener() {}));
        return backend;
    }

    private void awaitRefusals(long count) {
        soon().until(() -> server.commandCalls().getOrDefault("pttl", 0L) >= count);
    }

    private record WakeUpCounter(AtomicInteger wakeUps) implements TicketListener {
        @Override
        public void handedOver(int askNumber, Attempt.Granted grant) {}

        @Override
        public void wake(Duration delay) {
            if (delay.isZero()) {
                wakeUps.incrementAndGet();
            }
        }
    }
}
