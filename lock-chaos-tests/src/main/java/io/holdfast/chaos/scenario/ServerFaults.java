package io.holdfast.chaos.scenario;

import static io.holdfast.chaos.scenario.ScenarioTimes.LONG_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.MEDIUM_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SHORT_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SLACK;

import io.holdfast.candidates.Settings;
import io.holdfast.chaos.actor.Actor;
import io.holdfast.chaos.actor.PendingStep;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Faults;
import io.holdfast.testkit.Route;
import io.holdfast.testkit.Trap;

/** Scenarios in which one server, or the network to it, fails. */
final class ServerFaults {
    private ServerFaults() {}

    static void lostReply(ScenarioFixture fixture) throws InterruptedException {
        FaultProxy proxy = fixture.proxy();
        loseReply(fixture, proxy, fixture.via(proxy, MEDIUM_LEASE));
    }

    /** Cluster clients resend a request in cases where the same library's client for one server gives up. */
    static void lostReplyOnCluster(ScenarioFixture fixture) throws InterruptedException {
        Route route = fixture.redis().route();
        loseReply(fixture, route, fixture.via(route, MEDIUM_LEASE));
    }

    private static void loseReply(ScenarioFixture fixture, Faults proxy, Settings throughIt)
            throws InterruptedException {
        Actor alice = fixture.newClient("alice", throughIt);
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));

        fixture.fault("alice's connection breaks between her grant and its reply");
        Trap reply = proxy.swallowReplyAndClose(CommonSteps::changesLock);
        PendingStep unanswered = alice.startAcquire(SHORT_LEASE);
        CommonSteps.awaitSprung(reply);
        unanswered.await();
        alice.workAndRelease();
        CommonSteps.expectNoOrphan(fixture, bob, MEDIUM_LEASE, "the call whose reply was lost");
        CommonSteps.expectExclusion(bob, alice);
    }

    static void partition(ScenarioFixture fixture) throws InterruptedException {
        FaultProxy proxy = fixture.proxy();
        Actor alice = fixture.newClient("alice", fixture.via(proxy, SHORT_LEASE));
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));

        CommonSteps.startWork(alice);
        fixture.fault("nothing passes between alice and the server");
        proxy.freeze();
        fixture.mustServe(SHORT_LEASE.plus(SLACK), "the holder was cut off");
        CommonSteps.retryAndWork(bob, SHORT_LEASE.plus(SLACK));
        // A check that outwaits the partition gets its answer afterwards. By default, Lettuce waits for a minute.
        PendingStep writing = alice.startWriteIfHeld();
        writing.endsWithin(MEDIUM_LEASE);
        proxy.heal();
        fixture.healed("alice reaches the server again");
        writing.await();
        alice.release();
        CommonSteps.expectFree(fixture, alice, SHORT_LEASE, "the partition healed");
    }
}
