package io.holdfast.chaos.scenario;

import static io.holdfast.chaos.scenario.ScenarioTimes.MEDIUM_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SHORT_LEASE;

import io.holdfast.candidates.Settings;
import io.holdfast.chaos.actor.Actor;
import io.holdfast.chaos.actor.LocalActor;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Scenarios on five independent masters. */
final class QuorumFaults {
    /** Long enough for a lock that asks its masters one after another. */
    private static final Duration WAIT = Duration.ofSeconds(5);

    private QuorumFaults() {}

    static void minorityDown(ScenarioFixture fixture) throws InterruptedException {
        loseMinority(fixture, RedisServer::kill, "killed");
    }

    static void minorityFrozen(ScenarioFixture fixture) throws InterruptedException {
        loseMinority(fixture, RedisServer::freeze, "frozen");
    }

    static void majorityDown(ScenarioFixture fixture) throws InterruptedException {
        Actor alice = fixture.newClient("alice", settings(fixture, SHORT_LEASE));
        Actor bob = fixture.newClient("bob", settings(fixture, SHORT_LEASE));
        fixture.startProbe(settings(fixture, SHORT_LEASE));
        List<RedisServer> majority = fixture.redis().masters().subList(0, 3);

        fixture.fault("three masters are killed");
        majority.forEach(RedisServer::kill);
        fixture.mustServe(SHORT_LEASE, "three masters were killed");
        CommonSteps.retryAndWork(alice, SHORT_LEASE);
        majority.forEach(RedisServer::restart);
        fixture.healed("the three are back");
        // A careful lock keeps them out for a lease, and its client first has to find them again.
        Duration recovery = SHORT_LEASE.plus(MEDIUM_LEASE);
        fixture.mustFree(recovery, "the masters came back");
        CommonSteps.retryAcquire(alice, recovery, WAIT);
        alice.workAndRelease();
        CommonSteps.expectExclusion(alice, bob);
    }

    static void masterRestartsEmpty(ScenarioFixture fixture) throws InterruptedException {
        loseThirdOfBareMajority(fixture, master -> {}, "restarts empty", RedisServer::restartEmpty);
    }

    static void masterRestarts(ScenarioFixture fixture) throws InterruptedException {
        loseThirdOfBareMajority(fixture, master -> {}, "is killed and started again", RedisServer::restart);
    }

    static void masterRestartsStale(ScenarioFixture fixture) throws InterruptedException {
        loseThirdOfBareMajority(
                fixture,
                RedisServer::saveSnapshot,
                "restarts from a snapshot older than alice's grant",
                RedisServer::restart);
    }

    static void masterFlushed(ScenarioFixture fixture) throws InterruptedException {
        loseThirdOfBareMajority(fixture, master -> {}, "is flushed", master -> master.call("FLUSHALL"));
    }

    static void leaseEndsEarly(ScenarioFixture fixture) throws InterruptedException {
        LocalActor alice = fixture.newClient("alice", settings(fixture, MEDIUM_LEASE));
        Actor bob = fixture.newClient("bob", settings(fixture, MEDIUM_LEASE));

        fixture.startProbe(settings(fixture, MEDIUM_LEASE));
        injectOnBareMajority(
                fixture,
                alice,
                "the lock expires early on the third master",
                master -> master.call("PEXPIREAT", fixture.redisKey(), 1));
        CommonSteps.retryAcquire(bob, Duration.ZERO, WAIT);
        bob.workAndRelease();
        CommonSteps.writeAndAwaitLoss(alice, MEDIUM_LEASE);
        CommonSteps.expectFree(fixture, bob, MEDIUM_LEASE, "the last release");
    }

    private static void loseMinority(ScenarioFixture fixture, Consumer<RedisServer> fault, String how)
            throws InterruptedException {
        Actor alice = fixture.newClient("alice", settings(fixture, SHORT_LEASE));
        Actor bob = fixture.newClient("bob", settings(fixture, SHORT_LEASE));

        fixture.startProbe(settings(fixture, SHORT_LEASE));
        for (int lost = 0; lost < 2; lost++) {
            String occasion = "the " + (lost == 0 ? "first" : "second") + " master was " + how;
            fixture.fault(occasion);
            fault.accept(fixture.redis().masters().get(lost));
            fixture.mustServe(WAIT, occasion);
            if (!CommonSteps.retryAcquire(alice, WAIT, WAIT)) {
                return;
            }
            alice.read();
            // With two masters gone, Bob keeps trying for longer than the lease, so Alice must renew it on the three
            // that are left, if her lock claims to.
            boolean pastLease = lost == 1 && fixture.meets(Needs.RENEWAL);
            CommonSteps.retryAndWork(bob, pastLease ? SHORT_LEASE.plusSeconds(1) : Duration.ZERO);
            alice.write();
            alice.release();
        }
    }

    private static void loseThirdOfBareMajority(
            ScenarioFixture fixture, Consumer<RedisServer> beforeGrant, String how, Consumer<RedisServer> fault)
            throws InterruptedException {
        Actor alice = fixture.newClient("alice", settings(fixture, MEDIUM_LEASE));
        Actor bob = fixture.newClient("bob", settings(fixture, MEDIUM_LEASE));

        fixture.startProbe(settings(fixture, MEDIUM_LEASE));
        beforeGrant.accept(fixture.redis().masters().get(2));
        injectOnBareMajority(fixture, alice, "the third master " + how, fault);
        // One client that never saw the master before the fault, and one that did.
        for (Actor rival : List.of(fixture.newColdClient("carol", settings(fixture, MEDIUM_LEASE)), bob)) {
            CommonSteps.retryAcquire(rival, Duration.ZERO, Duration.ofSeconds(2));
            rival.workAndRelease();
        }
        alice.write();
        alice.release();
        CommonSteps.expectFree(fixture, bob, MEDIUM_LEASE, "the last release");
    }

    /**
     * The holder wins only the first three masters, and the fault strikes the third. The other two are freed only then,
     * so that no renewal can have spread the lock to them.
     */
    private static void injectOnBareMajority(
            ScenarioFixture fixture, Actor holder, String what, Consumer<RedisServer> fault)
            throws InterruptedException {
        List<RedisServer> masters = fixture.redis().masters();
        List<RedisServer> spare = masters.subList(3, 5);
        fixture.fault("a stranger's attempt occupies the last two masters");
        for (RedisServer master : spare) {
            master.call("HSET", fixture.redisKey(), "stranger", 1);
            master.call("PEXPIRE", fixture.redisKey(), ScenarioTimes.LONG_LEASE.toMillis());
        }
        CommonSteps.startWork(holder);
        // A majority is enough for the call to return, so the last two masters may not have been asked yet.
        Thread.sleep(ScenarioTimes.SETTLE.toMillis());
        fixture.fault(what);
        fault.accept(masters.get(2));
        spare.forEach(master -> master.call("DEL", fixture.redisKey()));
        fixture.healed("the last two masters are free");
    }

    private static Settings settings(ScenarioFixture fixture, Duration lease) {
        return fixture.direct(lease).withMaxLease(lease);
    }
}
