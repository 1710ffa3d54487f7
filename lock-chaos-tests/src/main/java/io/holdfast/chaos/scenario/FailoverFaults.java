package io.holdfast.chaos.scenario;

import static io.holdfast.chaos.scenario.ScenarioTimes.ATTEMPT;
import static io.holdfast.chaos.scenario.ScenarioTimes.LONG_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SHORT_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SLACK;

import io.holdfast.candidates.Settings;
import io.holdfast.chaos.actor.Actor;
import io.holdfast.chaos.actor.ChildActors;
import io.holdfast.chaos.actor.LocalActor;
import io.holdfast.chaos.actor.PendingStep;
import io.holdfast.chaos.actor.StepOutcome;
import io.holdfast.chaos.scenario.CellServers.Lag;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Scenarios in which a replica takes over from its master, or dies. */
final class FailoverFaults {
    /** Outlasts a promotion, so that a second holder gets in by lost data and not by expiry. */
    private static final Duration LEASE = Duration.ofSeconds(24);

    /** For the other replica to follow the new master, and for clients to find it. */
    private static final Duration RECONNECT = Duration.ofSeconds(12);

    /** An old master goes on granting for most of a second after its replica's promotion. Many of these fit into that. */
    private static final Duration NEW_LOCK_EVERY = Duration.ofMillis(50);

    private static final int MOST_NEW_LOCKS = 100;

    private FailoverFaults() {}

    static void unreplicated(ScenarioFixture fixture) throws InterruptedException {
        grantThenKillMaster(fixture, Lag.ALL, fixture.direct(LEASE));
    }

    static void withoutAcks(ScenarioFixture fixture) throws InterruptedException {
        grantThenKillMaster(fixture, Lag.ALL, fixture.direct(LEASE).withReplicaAcks(0));
    }

    /** The old master comes back, since Lettuce by default keeps a request waiting for a dead node for a minute. */
    static void unreplicatedOnCluster(ScenarioFixture fixture) throws InterruptedException {
        grantThenKillMaster(fixture, Lag.ALL, fixture.direct(LEASE), () -> {
            fixture.redis().awaitHealthy();
            fixture.healed("the old master is back as a replica");
        });
    }

    /** The old master stays dead, so a request must time out. */
    static void withoutAcksOnCluster(ScenarioFixture fixture) throws InterruptedException {
        grantThenKillMaster(
                fixture, Lag.ALL, fixture.direct(LEASE).withReplicaAcks(0).withCommandTimeout(SHORT_LEASE));
    }

    static void staleReplica(ScenarioFixture fixture) throws InterruptedException {
        grantThenKillMaster(fixture, Lag.ONE, fixture.direct(LEASE));
    }

    static void staleReplicaWithAllAcks(ScenarioFixture fixture) throws InterruptedException {
        grantThenKillMaster(fixture, Lag.ONE, fixture.direct(LEASE).withReplicaAcks(2));
    }

    /** A lock that grants nothing until a replica has the grant leaves no holder to pause. */
    static void paused(ScenarioFixture fixture) throws IOException, InterruptedException {
        Settings settings = fixture.direct(LEASE);
        ChildActors child = fixture.startChild();
        Actor bob = fixture.newClient("bob", settings);
        Actor alice = fixture.newClient(child, "alice", settings);
        fixture.startProbe(settings);
        fixture.fault("no replica hears anything from the master");
        fixture.servers().holdReplication(Lag.ALL);
        PendingStep asking = askWhileReplicasLag(alice);
        boolean unreplicated = asking.endsWithin(Duration.ZERO) && asking.await() == StepOutcome.DONE;
        if (unreplicated) {
            CommonSteps.tryAndWork(bob);
            fixture.fault("alice's JVM is paused between her read and her write");
            child.pause();
        }
        fixture.fault("the master is killed");
        fixture.servers().failOver();
        fixture.healed("a replica has taken over");
        if (unreplicated) {
            CommonSteps.retryAndWork(bob, RECONNECT);
            child.resume();
            fixture.healed("alice runs again, within her lease");
        } else if (asking.await() == StepOutcome.DONE) {
            CommonSteps.tryAndWork(bob);
        }
        alice.write();
        alice.release();
        fixture.mustServe(RECONNECT, "the end of alice's turn");
        CommonSteps.expectFree(fixture, bob, LEASE, "the end of alice's turn");
    }

    static void whileHeld(ScenarioFixture fixture) throws InterruptedException {
        Settings settings = fixture.direct(LONG_LEASE);
        Actor alice = fixture.newClient("alice", settings);
        Actor bob = fixture.newClient("bob", settings);

        fixture.startProbe(settings);
        CommonSteps.startWork(alice);
        fixture.fault("the master is killed; both replicas have alice's lock");
        fixture.servers().failOver();
        CommonSteps.tryAndWork(bob);
        alice.writeIfHeld();
        alice.release();
        fixture.mustServe(RECONNECT, "the release on the new master");
        CommonSteps.retryAndWork(bob, RECONNECT);
    }

    static void manual(ScenarioFixture fixture) throws InterruptedException {
        promoteLaggingReplica(
                fixture, Lag.ONE, "SENTINEL FAILOVER", () -> fixture.redis().manualFailover());
    }

    static void forced(ScenarioFixture fixture) throws InterruptedException {
        Deployment cluster = fixture.redis();
        promoteLaggingReplica(
                fixture,
                Lag.ALL,
                "CLUSTER FAILOVER FORCE",
                () -> cluster.forceFailover(cluster.masterOf(fixture.redisKey())));
    }

    /** Nothing lags or dies. The old master still grants, and its other replica confirms, after the promotion. */
    static void planned(ScenarioFixture fixture) throws InterruptedException {
        LocalActor alice = fixture.newClient("alice", fixture.direct(LEASE));
        fixture.startProbe(fixture.direct(LEASE));
        CommonSteps.startWork(alice);

        fixture.fault("SENTINEL FAILOVER, while alice takes one new lock after another");
        Deployment deployment = fixture.redis();
        List<String> taken = takeNewLocksDuring(alice, deployment::manualFailover);
        fixture.healed("every Sentinel names the new master");
        LocalActor bob = fixture.newColdClient("bob", fixture.direct(LEASE));
        for (String lock : taken) {
            CommonSteps.tryAndWork(bob.on(lock), Duration.ZERO);
        }
        for (String lock : taken) {
            alice.on(lock).write();
            alice.on(lock).release();
        }
        CommonSteps.expectKept(fixture, alice, bob, LEASE, RECONNECT);
    }

    static void replicaDown(ScenarioFixture fixture) throws InterruptedException {
        LocalActor alice = fixture.newClient("alice", fixture.direct(LEASE));
        Actor bob = fixture.newClient("bob", fixture.direct(LEASE));

        fixture.startProbe(fixture.direct(LEASE));
        fixture.fault("a replica of the lock's master is killed");
        fixture.servers().killReplica();
        fixture.mustServe(SLACK, "the replica's death");
        if (CommonSteps.retryAcquire(alice, SLACK)) {
            alice.read();
            CommonSteps.expectKept(fixture, alice, bob, LEASE, SLACK);
        }
    }

    static void leavesNoReplica(ScenarioFixture fixture) throws InterruptedException {
        LocalActor alice = fixture.newClient("alice", fixture.direct(LEASE));
        fixture.startProbe(fixture.direct(LEASE));
        CommonSteps.startWork(alice);

        fixture.fault("the master is killed, and only the replica that takes over is left");
        if (fixture.redis().layout() == Layout.MASTER_REPLICA) {
            fixture.servers().killReplica();
        }
        fixture.servers().failOver();
        fixture.healed("the last replica has taken over");
        // By default, Lettuce would keep an older client's request waiting for the dead node for a minute.
        CommonSteps.expectKept(fixture, alice, fixture.newColdClient("bob", fixture.direct(LEASE)), LEASE, RECONNECT);
    }

    /** The old master lives on, so alice's grant stands for one that it makes just before it hears of the promotion. */
    private static void promoteLaggingReplica(ScenarioFixture fixture, Lag lag, String command, Runnable promotion)
            throws InterruptedException {
        LocalActor alice = fixture.newClient("alice", fixture.direct(LEASE));

        fixture.startProbe(fixture.direct(LEASE));
        fixture.fault("one replica hears nothing from the master");
        fixture.servers().holdReplication(lag);
        PendingStep asking = askWhileReplicasLag(alice);
        fixture.fault(command + " promotes that replica");
        promotion.run();
        // An older client might still be talking to the old master, where the lock is intact.
        afterPromotion(fixture, alice, asking, fixture.newColdClient("bob", fixture.direct(LEASE)));
    }

    private static List<String> takeNewLocksDuring(LocalActor actor, Runnable fault) throws InterruptedException {
        CompletableFuture<Void> injecting =
                CompletableFuture.runAsync(fault, task -> new Thread(task, "chaos-failover").start());
        List<String> taken = new ArrayList<>();
        for (int number = 0; number < MOST_NEW_LOCKS && !injecting.isDone(); number++) {
            String lock = "order-" + number;
            if (actor.on(lock).tryAcquire(ATTEMPT) == StepOutcome.DONE) {
                actor.on(lock).read();
                taken.add(lock);
            }
            Thread.sleep(NEW_LOCK_EVERY.toMillis());
        }
        injecting.join();
        return taken;
    }

    private static void grantThenKillMaster(ScenarioFixture fixture, Lag lag, Settings settings)
            throws InterruptedException {
        grantThenKillMaster(fixture, lag, settings, () -> {});
    }

    private static void grantThenKillMaster(ScenarioFixture fixture, Lag lag, Settings settings, Runnable repair)
            throws InterruptedException {
        LocalActor alice = fixture.newClient("alice", settings);
        Actor bob = fixture.newClient("bob", settings);

        fixture.startProbe(settings);
        fixture.fault(
                (lag == Lag.ALL ? "no replica hears anything" : "one replica hears nothing") + " from the master");
        fixture.servers().holdReplication(lag);
        PendingStep asking = askWhileReplicasLag(alice);
        fixture.fault("the master is killed");
        fixture.servers().failOver();
        fixture.healed("a replica has taken over");
        repair.run();
        afterPromotion(fixture, alice, asking, bob);
    }

    /** Does not require an answer, since a lock that waits for its replicas may go on waiting through the failover. */
    private static PendingStep askWhileReplicasLag(Actor actor) throws InterruptedException {
        PendingStep asking = actor.startAcquire(SHORT_LEASE);
        // Queued behind the call, so that the work begins as soon as the lock is granted.
        actor.startRead().endsWithin(SHORT_LEASE.plus(SLACK));
        return asking;
    }

    private static void afterPromotion(ScenarioFixture fixture, LocalActor alice, PendingStep asking, Actor bob)
            throws InterruptedException {
        if (asking.await() == StepOutcome.DONE) {
            CommonSteps.expectKept(fixture, alice, bob, LEASE, RECONNECT);
        } else {
            fixture.mustServe(RECONNECT, "the promotion");
            CommonSteps.retryAndWork(bob, RECONNECT);
        }
    }
}
