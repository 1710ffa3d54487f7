package io.holdfast.chaos.scenario;

import static io.holdfast.chaos.scenario.ScenarioTimes.ATTEMPT;
import static io.holdfast.chaos.scenario.ScenarioTimes.LONG_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.LONG_TIMEOUT;
import static io.holdfast.chaos.scenario.ScenarioTimes.MEDIUM_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SHORT_LEASE;
import static io.holdfast.chaos.scenario.ScenarioTimes.SLACK;

import io.holdfast.chaos.actor.Actor;
import io.holdfast.chaos.actor.LocalActor;
import io.holdfast.chaos.actor.PendingStep;
import io.holdfast.chaos.actor.StepOutcome;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Trap;
import java.time.Duration;
import java.util.function.Predicate;

/** Scenarios in which no process dies: only the timing, or a thread, goes wrong. */
final class TimingFaults {
    private TimingFaults() {}

    static void race(ScenarioFixture fixture) throws InterruptedException {
        FaultProxy proxy = fixture.proxy();
        Actor alice = fixture.newClient("alice", fixture.via(proxy, LONG_LEASE).withCommandTimeout(LONG_TIMEOUT));
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));

        fixture.fault("the reply to alice's first request is held back");
        Trap reply = proxy.holdReply(CommonSteps::concernsLock);
        PendingStep slow = alice.startAcquire(SLACK);
        CommonSteps.awaitSprung(reply);
        bob.tryAcquire(ATTEMPT);
        bob.read();
        reply.release();
        fixture.healed("alice has her reply");
        slow.await();
        alice.workAndRelease();
        bob.write();
        bob.release();
        CommonSteps.expectServed(fixture, bob, "the race");
    }

    static void longWork(ScenarioFixture fixture) throws InterruptedException {
        Actor alice = fixture.newClient("alice", fixture.direct(SHORT_LEASE));
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));

        CommonSteps.startWork(alice);
        fixture.fault("alice works for two leases");
        CommonSteps.retryAndWork(bob, SHORT_LEASE.multipliedBy(2));
        // Alice writes without checking her lock. If it expired under a healthy holder, the history must show the
        // damage.
        alice.write();
        alice.release();
        CommonSteps.expectServed(fixture, bob, "the work ended");
    }

    static void lateRelease(ScenarioFixture fixture) throws InterruptedException {
        delayRelease(fixture, CommonSteps::concernsLock, "the first request of alice's release is held back");
    }

    static void releaseRace(ScenarioFixture fixture) throws InterruptedException {
        delayRelease(fixture, CommonSteps::changesLock, "the request that deletes alice's lock is held back");
    }

    static void reentry(ScenarioFixture fixture) throws InterruptedException {
        Actor alice = fixture.newClient("alice", fixture.direct(LONG_LEASE));
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));

        CommonSteps.startWork(alice);
        if (alice.tryAcquire(Duration.ofSeconds(2)) == StepOutcome.DONE) {
            alice.release();
        }
        CommonSteps.tryAndWork(bob);
        alice.write();
        alice.release();
        CommonSteps.expectServed(fixture, bob, "the outer release");
    }

    static void interruptedAcquire(ScenarioFixture fixture) throws InterruptedException {
        FaultProxy proxy = fixture.proxy();
        LocalActor alice =
                fixture.newClient("alice", fixture.via(proxy, MEDIUM_LEASE).withCommandTimeout(LONG_TIMEOUT));
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));

        fixture.fault("alice is interrupted between her grant and its reply");
        Trap reply = proxy.holdReply(CommonSteps::changesLock);
        PendingStep interrupted = alice.startAcquire();
        CommonSteps.awaitSprung(reply);
        alice.interrupt();
        // A call that ignores interrupts returns only with the reply, which must come before the lease ends.
        interrupted.endsWithin(Duration.ofSeconds(2));
        reply.release();
        interrupted.await();
        alice.release();
        CommonSteps.expectNoOrphan(fixture, bob, MEDIUM_LEASE, "the interrupted call");
        CommonSteps.expectExclusion(bob, alice);
    }

    static void ownerThreadDies(ScenarioFixture fixture) throws InterruptedException {
        LocalActor alice = fixture.newClient("alice", fixture.direct(SHORT_LEASE));
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));

        CommonSteps.startWork(alice, bob);

        fixture.fault("alice's thread ends without releasing");
        alice.endThread();
        // One lease for a watchdog to notice, and one for its last renewal to run out.
        CommonSteps.expectFree(fixture, bob, SHORT_LEASE.multipliedBy(2), "the owning thread ended");
    }

    /** Alice's work is done in time, so the scenario tests only what her release does when it arrives. */
    private static void delayRelease(ScenarioFixture fixture, Predicate<String> request, String fault)
            throws InterruptedException {
        FaultProxy proxy = fixture.proxy();
        Actor alice = fixture.newClient(
                "alice",
                fixture.via(proxy, SHORT_LEASE).withFixedLease(SHORT_LEASE).withCommandTimeout(LONG_TIMEOUT));
        Actor bob = fixture.newClient("bob", fixture.direct(LONG_LEASE));
        Actor carol = fixture.newClient("carol", fixture.direct(LONG_LEASE));

        CommonSteps.take(alice);
        fixture.fault(fault);
        Trap held = proxy.holdRequest(request);
        PendingStep late = alice.startRelease();
        CommonSteps.awaitSprung(held);
        // Without a successor there is no lock to harm, and that must not pass for safe.
        fixture.mustServe(SHORT_LEASE.plus(SLACK), "the release was held back");
        if (CommonSteps.retryAcquire(bob, SHORT_LEASE.plus(SLACK))) {
            bob.read();
            CommonSteps.tryAndWork(carol);
        }
        held.release();
        fixture.healed("alice's release arrives");
        late.await();
        CommonSteps.tryAndWork(carol);
        // Bob has no cause to doubt his lock, and a check would hide that it was taken from him.
        bob.write();
        bob.release();
        CommonSteps.expectServed(fixture, carol, "the last release");
    }
}
