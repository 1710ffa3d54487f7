package io.holdfast.chaos.scenario;

import static io.holdfast.chaos.scenario.ScenarioTimes.LONG_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.LONG_TIMEOUT;
import static io.holdfast.chaos.scenario.ScenarioTimes.MEDIUM_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SHORT_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SLACK;

import io.holdfast.chaos.actor.Actor;
import io.holdfast.chaos.actor.ChildActors;
import io.holdfast.chaos.actor.PendingStep;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Trap;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Scenarios in which a client's JVM is killed or paused. */
final class ProcessFaults {
    /** How long a waiter that has gone silent may keep a free lock from the others. */
    private static final Duration WAITER_GRACE = Duration.ofSeconds(3);

    private static final long REFUSAL_MILLIS = 1500;

    private record Waiter(Actor actor, FaultProxy proxy) {}

    private ProcessFaults() {}

    static void holderCrash(ScenarioFixture fixture) throws IOException, InterruptedException {
        ChildActors child = fixture.startChild();
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));
        Actor alice = fixture.newClient(child, "alice", fixture.direct(SHORT_LEASE));

        CommonSteps.startWork(alice, bob);
        fixture.fault("alice's JVM is killed while she holds the lock");
        child.kill();
        CommonSteps.expectFree(fixture, bob, SHORT_LEASE, "the holder's crash");
    }

    static void crashWhileAcquiring(ScenarioFixture fixture) throws IOException, InterruptedException {
        ChildActors child = fixture.startChild();
        FaultProxy proxy = fixture.proxy();
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));
        Actor alice = fixture.newClient(
                child, "alice", fixture.via(proxy, SHORT_LEASE).withCommandTimeout(LONG_TIMEOUT));

        Trap reply = proxy.holdReply(CommonSteps::changesLock);
        alice.startAcquire();
        CommonSteps.awaitSprung(reply);
        fixture.fault("alice's JVM is killed after her first write, before its reply");
        child.kill();
        proxy.cut();
        CommonSteps.expectFree(fixture, bob, SHORT_LEASE, "the crash");
        CommonSteps.expectExclusion(bob, fixture.newColdClient("carol", fixture.direct(LONG_LEASE)));
    }

    static void holderPause(ScenarioFixture fixture) throws IOException, InterruptedException {
        ChildActors child = fixture.startChild();
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));
        Actor alice = fixture.newClient(child, "alice", fixture.direct(SHORT_LEASE));

        CommonSteps.startWork(alice, bob);
        fixture.fault("alice's JVM is paused between her read and her write");
        child.pause();
        fixture.mustServe(SHORT_LEASE.plus(SLACK), "the holder's pause");
        CommonSteps.retryAndWork(bob, SHORT_LEASE.plus(SLACK));
        child.resume();
        fixture.healed("alice runs again");
        // Alice writes without checking her lock, since a pause can always fall between the check and the write.
        alice.write();
        alice.release();
        CommonSteps.expectServed(fixture, bob, "the last release");
    }

    static void deadWaiters(ScenarioFixture fixture) throws IOException, InterruptedException {
        ChildActors child = fixture.startChild();
        Actor alice = fixture.newClient("alice", fixture.direct(LONG_LEASE));
        Waiter bob = localWaiter(fixture);
        List<Waiter> toBeKilled = List.of(
                childWaiter(fixture, child, "carol"),
                childWaiter(fixture, child, "dave"),
                childWaiter(fixture, child, "erin"));

        CommonSteps.take(alice);
        for (Waiter waiter : toBeKilled) {
            queue(waiter);
        }
        PendingStep last = queue(bob);
        fixture.fault("the JVM of the three waiters ahead of bob is killed");
        child.kill();
        releaseTo(fixture, alice, last, "the release to dead waiters");
        bob.actor().workAndRelease();
    }

    static void frozenWaiter(ScenarioFixture fixture) throws IOException, InterruptedException {
        ChildActors child = fixture.startChild();
        Actor alice = fixture.newClient("alice", fixture.direct(LONG_LEASE));
        Waiter bob = localWaiter(fixture);
        Waiter carol = childWaiter(fixture, child, "carol");

        CommonSteps.take(alice);
        PendingStep first = queue(carol);
        PendingStep last = queue(bob);
        fixture.fault("the JVM of carol, who waits ahead of bob, is paused");
        child.pause();
        releaseTo(fixture, alice, last, "the release to a frozen waiter");
        bob.actor().read();
        child.resume();
        fixture.healed("carol runs again, and may find an old grant waiting");
        if (first.endsWithin(Duration.ofSeconds(2))) {
            carol.actor().workAndRelease();
        }
        bob.actor().write();
        bob.actor().release();
    }

    private static Waiter localWaiter(ScenarioFixture fixture) throws InterruptedException {
        FaultProxy proxy = fixture.proxy();
        return new Waiter(fixture.newClient("bob", fixture.via(proxy, LONG_LEASE)), proxy);
    }

    private static Waiter childWaiter(ScenarioFixture fixture, ChildActors child, String name)
            throws InterruptedException {
        FaultProxy proxy = fixture.proxy();
        return new Waiter(fixture.newClient(child, name, fixture.via(proxy, MEDIUM_LEASE)), proxy);
    }

    /**
     * Returns once the server has the waiter's request, so that waiters stand in the order of these calls. A refusal shows
     * that. A server that queues the request itself sends none.
     */
    private static PendingStep queue(Waiter waiter) throws InterruptedException {
        PendingStep waiting;
        try (Trap refusal = waiter.proxy().holdReply(CommonSteps::concernsLock)) {
            try (Trap request = waiter.proxy().holdRequest(CommonSteps::concernsLock)) {
                waiting = waiter.actor().startAcquire(LONG_TIMEOUT);
                CommonSteps.awaitSprung(request);
            }
            refusal.sprung()
                    .completeOnTimeout("", REFUSAL_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
        }
        Thread.sleep(ScenarioTimes.SETTLE.toMillis());
        return waiting;
    }

    private static void releaseTo(ScenarioFixture fixture, Actor holder, PendingStep waiter, String occasion)
            throws InterruptedException {
        Thread.sleep(ScenarioTimes.SETTLE.toMillis());
        fixture.mustServe(WAITER_GRACE.plus(SLACK), occasion);
        fixture.mustFree(MEDIUM_LEASE.plus(SLACK), occasion);
        holder.release();
        waiter.await();
    }
}
