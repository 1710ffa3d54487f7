package io.holdfast.chaos.scenario;

import static io.holdfast.chaos.scenario.ScenarioTimes.MEDIUM_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SETTLE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SLACK;

import io.holdfast.candidates.Settings;
import io.holdfast.chaos.actor.Actor;
import io.holdfast.chaos.actor.ChildActors;
import io.holdfast.chaos.actor.LocalActor;
import io.holdfast.chaos.actor.PendingStep;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.internal.Poll;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** Scenarios in which a server may lose a held lock, and no Sentinel or cluster chooses another master. */
final class DataLoss {
    private static final int MAX_MEMORY_BYTES = 8 << 20;
    private static final int CACHE_ENTRY_BYTES = 64 << 10;

    /** Well within the lease, and long enough for a server that only waits briefly for its holders to give up. */
    private static final Duration PAUSE = Duration.ofSeconds(5);

    /** Outlasts the pause and the restart, which on a busy machine takes a ZooKeeper server 20 s. */
    private static final Duration PAUSED_LEASE = Duration.ofSeconds(36);

    @FunctionalInterface
    private interface Step {
        void run() throws InterruptedException;
    }

    private DataLoss() {}

    static void restart(ScenarioFixture fixture) throws InterruptedException {
        injectWhileHeld(fixture, fixture.direct(MEDIUM_LEASE), () -> {}, () -> killAndRestart(fixture));
    }

    static void restartFromSnapshot(ScenarioFixture fixture) throws InterruptedException {
        RedisServer server = fixture.redis().master();
        injectWhileHeld(fixture, fixture.direct(MEDIUM_LEASE), server::saveSnapshot, () -> {
            fixture.fault("the server is killed, and starts from a snapshot older than alice's grant");
            server.restart();
        });
    }

    /** The master is back before the Sentinels suspect it, and its replicas copy whatever data it has left. The nodes of another store may hold an election meanwhile. */
    static void masterRestartsBeforeFailover(ScenarioFixture fixture) throws InterruptedException {
        injectWhileHeld(fixture, fixture.direct(MEDIUM_LEASE), () -> {}, () -> {
            fixture.fault("the master is killed, and is started again at once");
            fixture.servers().restart();
        });
    }

    static void restartTwice(ScenarioFixture fixture) throws InterruptedException {
        injectWhileHeld(fixture, fixture.direct(MEDIUM_LEASE), () -> {}, () -> {
            killAndRestart(fixture);
            // Long enough for clients to find the server again, and too short for a recovery to end.
            Thread.sleep(SETTLE.multipliedBy(2).toMillis());
            killAndRestart(fixture);
        });
    }

    static void flush(ScenarioFixture fixture) throws InterruptedException {
        injectWhileHeld(fixture, fixture.direct(MEDIUM_LEASE), () -> {}, () -> {
            fixture.fault("FLUSHALL");
            fixture.redis().master().call("FLUSHALL");
        });
    }

    static void eviction(ScenarioFixture fixture) throws InterruptedException {
        RedisServer server = fixture.redis().master();
        server.call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
        server.call("CONFIG", "SET", "maxmemory", MAX_MEMORY_BYTES);
        injectWhileHeld(fixture, fixture.direct(MEDIUM_LEASE), () -> {}, () -> {
            fixture.fault("every key that expires is evicted, and a cache then keeps the memory full");
            // Eviction picks among samples. Only a limit that nothing can meet is sure to reach the lock.
            server.call("CONFIG", "SET", "maxmemory", 1);
            Poll.until(
                    server + " to evict every key that expires.",
                    () -> server.info("keyspace").values().stream().allMatch(keys -> keys.contains("expires=0,")));
            server.call("CONFIG", "SET", "maxmemory", MAX_MEMORY_BYTES);
            for (int entry = 0; entry < 2 * MAX_MEMORY_BYTES / CACHE_ENTRY_BYTES; entry++) {
                server.call("SET", "cache:" + entry, new byte[CACHE_ENTRY_BYTES], "EX", 3600);
            }
        });
    }

    /** How a hosted service fails over: the clients know one address, and hear of no election. */
    static void addressMoves(ScenarioFixture fixture) throws InterruptedException {
        RedisServer first = fixture.redis().master();
        RedisServer second = fixture.startRedis("replicaof 127.0.0.1 " + first.port());
        awaitCopy(first, second);
        FaultProxy address = fixture.proxy();
        Step detach = () -> {
            awaitCopy(first, second);
            second.call("REPLICAOF", "NO", "ONE");
        };
        injectWhileHeld(fixture, fixture.via(address, MEDIUM_LEASE), detach, () -> {
            fixture.fault("the address moves to a former replica, which never heard of alice's grant");
            address.moveTo(second);
            address.dropConnections();
        });
    }

    static void pausedThroughRestart(ScenarioFixture fixture) throws IOException, InterruptedException {
        pauseThroughRestart(fixture, fixture.direct(PAUSED_LEASE));
    }

    static void pausedWithLongGrace(ScenarioFixture fixture) throws IOException, InterruptedException {
        pauseThroughRestart(fixture, fixture.direct(MEDIUM_LEASE).withRecoveryGrace(MEDIUM_LEASE));
    }

    private static void pauseThroughRestart(ScenarioFixture fixture, Settings settings)
            throws IOException, InterruptedException {
        ChildActors child = fixture.startChild();
        Actor bob = fixture.newClient("bob", settings);
        Actor alice = fixture.newClient(child, "alice", settings);
        fixture.startProbe(settings);
        CommonSteps.startWork(alice, bob);

        fixture.fault("alice's JVM is paused between her read and her write");
        child.pause();
        killAndRestart(fixture);
        boolean overtaken = CommonSteps.retryAndWork(bob, PAUSE);
        child.resume();
        fixture.healed("alice runs again, within her lease");
        if (!overtaken) {
            CommonSteps.tryAndWork(bob);
        }
        alice.write();
        alice.release();
        CommonSteps.expectNoOrphan(fixture, bob, settings.leaseOr(PAUSED_LEASE), "the holder's release");
    }

    /** Bob is already waiting when the fault comes, so he asks as early as his lock can. */
    private static void injectWhileHeld(ScenarioFixture fixture, Settings settings, Step beforeGrant, Step fault)
            throws InterruptedException {
        LocalActor alice = fixture.newClient("alice", settings);
        Actor bob = fixture.newClient("bob", settings);
        fixture.startProbe(settings);
        beforeGrant.run();
        CommonSteps.startWork(alice);
        PendingStep waiting = bob.startAcquire(SETTLE.multipliedBy(2));
        waiting.endsWithin(SETTLE);

        fault.run();
        waiting.await();
        bob.workAndRelease();
        CommonSteps.expectKept(fixture, alice, bob, MEDIUM_LEASE, SLACK);
    }

    private static void killAndRestart(ScenarioFixture fixture) {
        fixture.fault("the server is killed and started again");
        fixture.servers().restart();
    }

    private static void awaitCopy(RedisServer master, RedisServer replica) {
        long written = Long.parseLong(master.info("replication").getOrDefault("master_repl_offset", "0"));
        Poll.until(replica + " to catch up with " + master + ".", () -> {
            Map<String, String> link = replica.info("replication");
            return "up".equals(link.get("master_link_status"))
                    && Long.parseLong(link.getOrDefault("slave_repl_offset", "0")) >= written;
        });
    }
}
