package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.FailureAssertions.assertLost;
import static io.holdfast.testkit.conformance.FailureAssertions.assertOutage;
import static io.holdfast.testkit.conformance.LockAssertions.assertBusy;
import static io.holdfast.testkit.conformance.LockAssertions.assertFree;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.renewing;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockOptions;
import io.holdfast.LossCause;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A lock stays taken for its minimum hold, whatever becomes of its holder, and is then free. */
interface MinimumHolds {
    @Promise
    default void minimumHoldKeepsEveryoneOutAfterACleanClose(Fixture fixture) throws Exception {
        EventRecorder events = new EventRecorder();
        LockClient alice = fixture.client(builder -> builder.listener(events));
        DistributedLock lock = alice.lock(NAME, heldFor(LONG));
        LockHandle held = lock.acquire(SOON);
        CompletableFuture<LockHandle> localWaiter = alice.lock(NAME).acquireAsync(LONG);

        held.close();

        assertThat(held.isHeld()).isFalse();
        assertThat(alice.holds()).isEmpty();
        throughout(SHORT_WAIT, () -> assertThat(localWaiter).isNotDone());
        String which = NAME + " " + held.token();
        eventually(() -> assertThat(events.lines()).containsExactly("acquired " + which, "released " + which));
        localWaiter.cancel(true);
        assertBusy(lock);
        assertBusy(alice.lock(NAME));
        assertBusy(fixture.client().lock(NAME));
        assertThat(alice.forceRelease(NAME, held.token())).isTrue();
        assertFree(alice.lock(NAME));
    }

    @Promise
    default void waiterEntersWhenTheMinimumHoldEndsAndNotTheLease(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        for (LockClient next : List.of(alice, fixture.client())) {
            long start = System.nanoTime();
            alice.lock(NAME, heldFor(SHORT_LEASE)).acquire(SOON).close();

            assertFree(next.lock(NAME));

            assertThat(since(start)).isGreaterThan(SHORT_LEASE);
        }
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void minimumHoldOutlastsAShorterLeaseAndAHolderThatIsCutOffAtOnce(Fixture fixture) throws Exception {
        ClientLink link = fixture.link();
        LockClient alice = fixture.client(link.connect());
        LockHandle first = fixture.client().lock(NAME).acquire(SOON);
        CompletableFuture<LockHandle> waiting =
                alice.lock(NAME, renewing(SHORT_LEASE).withMinHold(LONG)).acquireAsync(SOON);
        until("the waiter has been refused", link::hasWaiter);
        first.close();
        LockHandle held = resultOf(waiting);

        link.cut();

        assertThat(fixture.store().ttl(NAME)).isGreaterThan(SOON);
        assertThat(held.remaining()).isGreaterThan(SOON);
    }

    @Slow
    @Promise
    default void workThatOutlastsItsMinimumHoldIsRenewedAndFreesAtItsClose(Fixture fixture) throws Exception {
        LockClient bob = fixture.client();
        LockHandle held = fixture.client()
                .lock(NAME, renewing(SAFE_LEASE).withMinHold(SHORT_WAIT))
                .acquire(SOON);

        throughout(SAFE_LEASE, () -> assertBusy(bob.lock(NAME)));

        held.close();
        assertFree(bob.lock(NAME));
    }

    @Promise
    default void minimumHoldOutlastsTheMaximumHoldAndTheClient(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockHandle held =
                alice.lock(NAME, heldFor(LONG).withMaxHold(SHORT_WAIT)).acquire(SOON);
        until("the maximum hold is reached", () -> !held.isHeld());
        assertLost(LossCause.MAX_HOLD_REACHED, held::close);

        alice.close();

        assertBusy(fixture.client().lock(NAME));
    }

    @Promise
    default void reentryAndAnOpenHandleCanAddAMinimumHold(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockHandle outer = alice.lock(NAME, renewing(SAFE_LEASE)).acquire(SOON);
        alice.lock(NAME, heldFor(LONG)).acquire(SOON).close();
        outer.close();
        LockHandle extended = alice.lock("extended", renewing(SAFE_LEASE)).acquire(SOON);
        extended.extendMinHold(LONG);
        extended.close();

        assertThat(fixture.store().ttl(NAME)).isGreaterThan(SOON);
        assertThat(fixture.store().ttl("extended")).isGreaterThan(SOON);
    }

    @Promise
    default void closeWithinTheMinimumHoldReportsARemoval(Fixture fixture) throws Exception {
        LockHandle held = fixture.client().lock(NAME, heldFor(LONG)).acquire(SOON);
        assertThat(fixture.client().forceRelease(NAME, held.token())).isTrue();

        assertLost(LossCause.REMOVED, held::close);
    }

    @Promise
    default void cancelledCallLeavesNoMinimumHold(Fixture fixture) throws Exception {
        ClientLink link = fixture.link();
        LockClient alice = fixture.connectedClient(link.connect());
        LinkTrap reply = link.trap(RequestFault.HOLD_REPLY, NAME);
        CompletableFuture<LockHandle> request = alice.lock(NAME, heldFor(LONG)).acquireAsync(SOON);
        reply.awaitSprung();

        assertThat(request.cancel(true)).isTrue();
        reply.open();

        assertFree(fixture.client().lock(NAME));
    }

    @Promise
    default void tryThatIsHeldUpForARivalsWholeTurnDoesNotRepeatIt(Fixture fixture) throws Exception {
        ClientLink link = fixture.link();
        DistributedLock slow = fixture.connectedClient(link.connect()).lock(NAME, heldFor(SHORT_WAIT));
        LinkTrap request = link.trap(RequestFault.HOLD_REQUEST, NAME);
        CompletableFuture<LockHandle> late = slow.acquireAsync(Duration.ZERO);
        request.awaitSprung();
        fixture.client().lock(NAME, heldFor(SHORT_WAIT)).acquire(SOON).close();
        fixture.store().awaitNothingLeft();

        request.open();

        assertOutage(failureOf(late));
        fixture.store().awaitNothingLeft();
    }

    @EachKind
    default void anyKindStaysForItsMinimumHoldAndThenFrees(Fixture fixture, TestedKind kind) throws Exception {
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        kind.lock(alice, "long", renewing(SHORT_LEASE.multipliedBy(2)).withMinHold(LONG))
                .acquire(SOON)
                .close();
        long start = System.nanoTime();
        kind.lock(alice, heldFor(SHORT_LEASE)).acquire(SOON).close();

        assertFree(bob.lock(NAME));

        assertThat(since(start)).isGreaterThan(SHORT_LEASE);
        assertBusy(bob.lock("long"));
        assertThat(fixture.store().ttl("long")).isGreaterThan(SOON);
    }

    static LockOptions heldFor(Duration minHold) {
        return renewing(LONG).withMinHold(minHold);
    }
}
