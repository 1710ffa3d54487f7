package io.holdfast.jedis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.BackendOptions;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.Topology;
import io.holdfast.internal.Backends;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.ServerInfo;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Route;
import io.holdfast.testkit.SlotMigration;
import io.holdfast.testkit.Trap;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RecoveryRacesTest extends RecoveryRig {
    @Test
    void grantThatArrivesAfterItsEpochHasEndedDoesNotBecomeAHandle() throws Exception {
        RedisServer server = open(RedisServer.start());
        FaultProxy proxy = open(FaultProxy.to(server.port()));
        LockClient alice = client(Topology.single(proxy.uri()));
        LockClient bob = client(Topology.single(server.uri()));
        Trap late = proxy.holdReply(request -> request.contains(" lock:job "));
        CompletableFuture<LockHandle> first = alice.lock("job").acquireAsync(Duration.ZERO);
        late.awaitSprung();
        soon().until(() -> server.callLong("EXISTS", "lock:job") == 1);

        server.call("FLUSHALL");
        LockHandle second = bob.lock("job").acquire(SOON);
        late.release();

        assertThatThrownBy(first::join).hasCauseInstanceOf(LockTimeoutException.class);
        second.close();
    }

    @Test
    void holderWhoseConnectionFallsSilentIsStillInTime() throws Exception {
        RedisServer server = open(RedisServer.start());
        FaultProxy proxy = open(FaultProxy.to(server.port()));
        Duration grace = Duration.ofSeconds(4);
        LockClient alice = client(Topology.single(proxy.uri()).withRecoveryGrace(Duration.ofMillis(10)));
        LockHandle held = alice.lock("job").acquire(SOON);
        LockClient bob = client(Topology.single(server.uri()).withRecoveryGrace(grace));

        proxy.dropRequest(request -> request.contains(" epoch ")).awaitSprung();
        server.call("FLUSHALL");

        assertThat(bob.lock("job").tryAcquire()).isEmpty();
        held.close();
    }

    @Test
    void holderThatCannotWriteItsLockBackIsToldBeforeAnybodyIsGranted() throws Exception {
        RedisServer server = open(RedisServer.start());
        LockClient locks = client(Topology.single(server.uri()));
        LockHandle held = locks.lock("job").acquire(SOON);

        server.call("EVAL", "redis.call('FLUSHALL') return redis.call('HSET', KEYS[1], 'foreign:1', 1)", 1, "lock:job");

        locks.lock("free").acquire(SOON).close();
        assertThat(held.isHeld()).isFalse();
        assertThat(server.callList("HKEYS", "lock:job")).isEqualTo(List.of("foreign:1"));
    }

    @Test
    void recoveryOutlastsItsLimitWhileLocksAreStillBeingWrittenBack() throws Exception {
        RedisServer redis = open(RedisServer.start());
        FaultProxy slow = open(FaultProxy.to(redis.port()));
        LockClient holder = client(Topology.single(slow.uri()));
        LockClient rival = client(Topology.single(redis.uri()));
        List<CompletableFuture<LockHandle>> held = IntStream.range(0, 12_000)
                .mapToObj(index -> holder.lock("held:" + index).acquireAsync(SOON))
                .toList();
        held.forEach(CompletableFuture::join);
        String count = "return #redis.call('KEYS', 'lock:held:*')";

        slow.delay(Duration.ofMillis(100));
        redis.call("FLUSHALL");
        soon().until(() -> (Long) redis.call("EVAL", count, 0) > 2000);
        redis.call("EVAL", """
                local record = redis.call('KEYS', 'lock:*}e')[1]
                redis.call('SET', record, (string.gsub(redis.call('GET', record), '^(%S+ %S+) %d+', '%1 1')))""", 0);
        rival.lock("free").acquire(SOON).close();

        assertThat(redis.call("EVAL", count, 0)).isEqualTo((long) held.size());
    }

    @Test
    void holderThatIsNamedWhileItsWriteBackIsUnderWayShowsItsThread() throws Exception {
        RedisServer server = open(RedisServer.start());
        FaultProxy proxy = open(FaultProxy.to(server.port()));
        LockClient locks = client(Topology.single(proxy.uri()).withRecoveryGrace(Duration.ofSeconds(6)));
        Trap writeBack = proxy.holdRequest(request -> request.contains(" reclaim "));
        Trap description = proxy.holdRequest(request -> request.contains(" describe "));
        LockHandle held = locks.lock("job").acquire(SOON);

        server.call("FLUSHALL");
        writeBack.awaitSprung();
        description.awaitSprung();
        server.call("CONFIG", "RESETSTAT");
        description.release();
        soon().until(() -> server.call("INFO", "commandstats").toString().contains("cmdstat_hget:"));
        writeBack.release();

        soon().untilAsserted(() ->
                assertThat(server.callList("HVALS", "lock:job").toString()).contains(" thread="));
        held.close();
    }

    @Test
    void lockThatIsWrittenBackKeepsItsAge() throws Exception {
        RedisServer server = open(RedisServer.start());
        LockClient locks = client(Topology.single(server.uri()));
        locks.lock("job").acquire(SOON);
        soon().until(() -> locks.inspect("job").orElseThrow().age().toSeconds() >= 2);

        server.call("FLUSHALL");

        LockInfo back =
                soon().until(() -> locks.inspect("job"), Optional::isPresent).orElseThrow();
        assertThat(back.age()).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
    }

    @Test
    void closingRightAfterAFlushIsNoLoss() throws Exception {
        RedisServer server = open(RedisServer.start());
        LockClient locks = client(Topology.single(server.uri()));
        LockHandle held = locks.lock("job").acquire(SOON);

        server.call("FLUSHALL");
        held.close();

        assertThat(locks.lock("job").tryAcquire()).isPresent();
    }

    @Test
    void holderFollowsItsSlotToTheMasterThatThenLosesIt() throws Exception {
        Deployment redis = open(Deployment.start(Layout.CLUSTER));
        LockClient alice = client(redis.topology());
        LockHandle held = alice.lock("job").acquire(SOON);
        SlotMigration migration = redis.beginMigration("lock:job");
        migration.finish();
        RedisServer target = migration.target();
        target.call("CONFIG", "RESETSTAT");
        soon().until(() -> target.commandCalls().containsKey("pexpire"));

        target.call("FLUSHALL");

        assertThat(client(redis.topology()).lock("job").tryAcquire()).isEmpty();
        held.close();
    }

    @Test
    void oneListedSentinelSpeaksForAMajorityOnlyWhileItHearsFromOne() throws Exception {
        Deployment redis = open(Deployment.start(Layout.MASTER_REPLICA));
        List<RedisServer> sentinels = redis.sentinels();
        LockClient locks = open(LockClient.create(JedisBackend.connect(
                Topology.sentinel(Deployment.MASTER_NAME, sentinels.get(0).uri()))));
        redis.replicas().get(0).kill();
        locks.lock("job").acquire(SOON).close();

        sentinels.get(1).kill();
        sentinels.get(2).kill();

        soon().untilAsserted(() -> assertRefused(locks, Reason.NOT_ACKNOWLEDGED));
    }

    @Test
    void writeBackThatIsSentAgainToAnOlderCopyKeepsTheLock() throws Exception {
        RedisServer server = open(RedisServer.start());
        FaultProxy proxy = open(FaultProxy.to(server.port()));
        LockClient locks = client(Topology.single(proxy.uri()));
        RedisServer older = open(RedisServer.start());
        Object record = ((List<?>) server.callBytes("KEYS", "*}e")).get(0);
        older.call("SET", record, server.call("GET", record));
        LockHandle held = locks.lock("job").acquire(SOON);
        Trap writeBack = proxy.dropRequest(request -> request.contains(" reclaim "));
        server.call("FLUSHALL");
        writeBack.awaitSprung();

        proxy.moveTo(older);
        proxy.dropConnections();

        locks.lock("free").acquire(SOON).close();
        held.close();
    }

    @Test
    void lossInARecoveryIsToldWithoutAnotherRequest() throws Exception {
        RedisServer server = open(RedisServer.start());
        FaultProxy proxy = open(FaultProxy.to(server.port()));
        LockHandle held = client(Topology.single(proxy.uri())).lock("job").acquire(SOON);
        proxy.cut();
        server.call("FLUSHALL");
        client(Topology.single(server.uri()));

        proxy.heal();
        Trap extension = proxy.dropRequest(request -> request.contains(" extend "));

        soon().until(() -> !held.isHeld());
        assertThat(extension.isSprung()).isFalse();
    }

    @Test
    @Tag("full")
    void slotThatIsStuckInAMigrationHoldsUpNoOtherWriteBack() throws Exception {
        Deployment redis = open(Deployment.start(Layout.CLUSTER));
        LockClient locks = client(redis.topology().withRecoveryGrace(Duration.ofSeconds(4)));
        RedisServer master = redis.masterOf("{a}");
        String stuck = IntStream.range(0, 100)
                .mapToObj(number -> "{b" + number + "}")
                .filter(tag -> redis.masterOf(tag) == master)
                .findFirst()
                .orElseThrow();
        IntStream.range(0, 3000)
                .mapToObj(number -> locks.lock((number % 1000 == 0 ? "{a}" : stuck) + number)
                        .acquireAsync(SOON))
                .toList()
                .forEach(CompletableFuture::join);
        redis.beginMigration(stuck);

        master.call("FLUSHALL");

        soon().until(() -> master.callList("KEYS", "lock:{a}*").size() == 3);
    }

    @Test
    void twoOfFiveSentinelsAreNoMajorityThoughOnlyThreeAreListed() throws Exception {
        Deployment redis = open(Deployment.start(Layout.MASTER_REPLICA));
        for (String absent : List.of("1", "2")) {
            String hello = String.join(
                    ",",
                    "127.0.0.1",
                    absent,
                    absent.repeat(40),
                    "0",
                    Deployment.MASTER_NAME,
                    "127.0.0.1",
                    "" + redis.master().port(),
                    "0");
            redis.sentinels().forEach(sentinel -> sentinel.call("PUBLISH", "__sentinel__:hello", hello));
        }
        LockClient locks = open(LockClient.create(JedisBackend.connect(redis.topology())));
        redis.replicas().forEach(RedisServer::kill);
        locks.lock("job").acquire(SOON).close();

        redis.sentinels().get(2).kill();

        soon().untilAsserted(() -> assertRefused(locks, Reason.NOT_ACKNOWLEDGED));
    }

    @Test
    void idleClientKeepsAskingTheSentinelsForTheirReplicas() throws Exception {
        Deployment redis = open(Deployment.start(Layout.MASTER_REPLICA));
        Route route = open(redis.route());
        client(route.topology());
        AtomicInteger questions = new AtomicInteger();

        route.proxy(redis.sentinels().get(0))
                .onRequest(request -> questions.addAndGet(request.startsWith("SENTINEL MASTER") ? 1 : 0));

        soon().until(() -> questions.get() >= 3);
    }

    @Test
    void failoverToADeadReplicaDoesNotStopTheMaster() throws Exception {
        Deployment redis = open(Deployment.start(Layout.MASTER_REPLICA));
        LockClient locks = client(redis.topology());
        RedisServer leader = redis.sentinels().get(0);
        leader.call(
                "SENTINEL",
                "SET",
                Deployment.MASTER_NAME,
                "down-after-milliseconds",
                600_000,
                "failover-timeout",
                600_000);
        redis.replicas().forEach(RedisServer::freeze);

        leader.call("SENTINEL", "FAILOVER", Deployment.MASTER_NAME);

        locks.lock("job").acquire(SOON).close();
        assertThat(leader.callList("SENTINEL", "MASTER", Deployment.MASTER_NAME).toString())
                .contains("failover_in_progress");
    }

    @Test
    void holderOnAClusterProbesItsReplicaWhileItSendsNothingElse() throws Exception {
        Deployment redis = open(Deployment.start(Layout.CLUSTER));
        client(redis.topology()).lock("job").acquire(SOON);
        RedisServer master = redis.masterOf("lock:job");
        master.call("CONFIG", "RESETSTAT");

        soon().until(() -> master.commandCalls().getOrDefault("wait", 0L) >= 2);
    }

    @Test
    void entryThatOneRedlockMasterHasLostForGoodStartsNoLoop() throws Exception {
        Deployment redis = open(Deployment.start(Layout.FIVE_MASTER));
        Route route = open(redis.route());
        RedisServer master = redis.masters().get(0);
        LockClient locks = client(route.topology().withRestartCheck(false));
        LockHandle held = locks.lock("job").acquire(SOON);
        soon().until(() -> master.callLong("EXISTS", "lock:job") == 1);
        route.proxy(master).cut();
        master.call("FLUSHALL");
        client(Topology.single(master.uri()));
        List<String> requests = new CopyOnWriteArrayList<>();
        route.proxy(master).onRequest(requests::add);

        route.proxy(master).heal();

        RedisServer other = redis.masters().get(1);
        soon().until(() -> requests.stream().anyMatch(request -> request.contains(" reclaim ")));
        long reads = other.commandCalls().get("time");
        soon().until(() -> other.commandCalls().get("time") > reads + 8);
        assertThat(held.isHeld()).isTrue();
        assertThat(requests)
                .filteredOn(request -> request.startsWith("EVALSHA") && request.contains(" reclaim "))
                .hasSize(1);
    }

    @Test
    void serverWhoseIdentityKeepsChangingStillGrants() throws Exception {
        RedisServer server = open(RedisServer.start());
        RedisNode node = JedisNodes.of(Topology.single(server.uri())).get(0);
        LockClient locks =
                open(LockClient.create(Backends.on(List.of(new ManyFaced(node)), BackendOptions.defaults())));

        assertThat(locks.lock("job").tryAcquire()).isPresent();
    }

    /** Imitates a proxy that passes each INFO to another server. */
    private record ManyFaced(RedisNode node) implements RedisNode {
        @Override
        public String address() {
            return node.address();
        }

        @Override
        public CompletableFuture<ScriptReply> run(ScriptCall call) {
            ServerInfo other = ServerInfo.parse("\nrun_id:" + UUID.randomUUID() + "\nmaster_replid:0\nmaxmemory:0");
            return node.run(call)
                    .thenApply(reply -> new ScriptReply(reply.text(), true, reply.readBack(), other, null));
        }

        @Override
        public void subscribe(String channel, Subscriber subscriber) {
            node.subscribe(channel, subscriber);
        }

        @Override
        public void close() {
            node.close();
        }
    }
}
