package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.FailureAssertions.assertLost;
import static io.holdfast.testkit.conformance.FailureAssertions.assertOutage;
import static io.holdfast.testkit.conformance.LockAssertions.assertBusy;
import static io.holdfast.testkit.conformance.LockAssertions.assertFree;
import static io.holdfast.testkit.conformance.LockAssertions.assertNoOrphanAtAnyRequest;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.PROMPTLY;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.fixed;
import static io.holdfast.testkit.conformance.TestValues.renewing;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockTimeoutException;
import io.holdfast.LossCause;
import io.holdfast.internal.util.HeldKey;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** The promises that rest on a backend and its servers, for each kind of lock that is claimed. Any other is refused. */
interface EveryKind {
    @Promise
    default void kindThatIsNotClaimedIsRefusedUpFrontWithTheReason(Fixture fixture) {
        ClientLink link = fixture.link();
        LockClient alice = fixture.client(link.connect());

        for (TestedKind kind : TestedKind.values()) {
            Throwable refusal = catchThrowable(() -> kind.lock(alice, NON_REENTRANT));
            if (kind.isClaimedBy(getClass())) {
                assertThat(refusal).as("the refusal of %s", kind).isNull();
            } else {
                assertThat(refusal)
                        .as("the refusal of %s", kind)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(
                                switch (kind) {
                                    case READ -> "read-write";
                                    case PATH -> "hierarchical";
                                    case MULTI_NAME -> "multi-name";
                                    case FAIR -> "fair";
                                    case PERMIT -> "semaphore";
                                });
            }
        }

        assertThat(link.requestsAbout(NAME)).isZero();
    }

    /** A fence compares the token of each key, has Redis confirm an old holder by a short renewal, and ends a stale hold. */
    @EachKind
    default void servesAFence(Fixture fixture, TestedKind kind) throws Exception {
        DistributedLock plain = fixture.client().lock(NAME, NON_REENTRANT);
        long earlier;
        try (LockHandle first = plain.acquire(SOON)) {
            earlier = first.token();
        }
        LockHandle held = kind.lock(fixture.client(), NON_REENTRANT).acquire(SOON);
        HeldKey key = ((HeldKey.Handle) held)
                .keys().stream()
                        .filter(each -> each.key().name().equals(NAME))
                        .findFirst()
                        .orElseThrow();

        held.extend(Duration.ofMillis(100));
        assertThat(held.remaining()).isGreaterThan(Duration.ofSeconds(1));
        key.lose(LossCause.FENCED);

        assertThatThrownBy(held::close)
                .isInstanceOfSatisfying(
                        LockLostException.class,
                        lost -> assertThat(lost.lossCause()).isEqualTo(LossCause.FENCED));
        try (LockHandle later = plain.acquire(SOON)) {
            assertThat(key.token()).isStrictlyBetween(earlier, later.token());
        }
    }

    @EachKind
    default void takesTurnsWithThePlainLockUnderRisingTokens(Fixture fixture, TestedKind kind) throws Exception {
        DistributedLock plain = fixture.client().lock(NAME, NON_REENTRANT);
        DistributedLock lock = kind.lock(fixture.client(), NON_REENTRANT);
        LockHandle first = plain.acquire(SOON);
        assertBusy(lock);
        CompletableFuture<LockHandle> waiting = lock.acquireAsync(LONG);
        throughout(SHORT_WAIT, () -> assertThat(waiting).isNotDone());

        first.close();
        LockHandle second = resultOf(waiting);
        assertBusy(plain);
        CompletableFuture<LockHandle> last = plain.acquireAsync(LONG);
        throughout(SHORT_WAIT, () -> assertThat(last).isNotDone());
        resultOf(second.closeAsync());

        assertThat(second.isHeld()).isFalse();
        assertThat(second.token())
                .isStrictlyBetween(first.token(), resultOf(last).token());
        resultOf(last).close();
        fixture.store().awaitNothingLeft();
    }

    @Slow
    @EachKind
    default void isRenewedUntilItsHolderIsCutOffAndThenFrees(Fixture fixture, TestedKind kind) throws Exception {
        ClientLink link = fixture.link();
        DistributedLock plain = fixture.client().lock(NAME, NON_REENTRANT);
        LockHandle held = kind.lock(fixture.connectedClient(link.connect()), renewing(SAFE_LEASE))
                .acquire(SOON);
        LossRecorder losses = LossRecorder.of(held);

        throughout(SAFE_LEASE.plus(SHORT_WAIT), held::ensureHeld);
        assertBusy(plain);
        link.freeze();

        try (LockHandle next = plain.acquire(PROMPTLY)) {
            assertThat(held.isHeld()).isFalse();
            assertThat(next.token()).isGreaterThan(held.token());
        }
        losses.awaitOnly(LossCause.LEASE_EXPIRED);
        fixture.store().awaitNothingLeft();
    }

    @Slow
    @EachKind
    default void fixedLeaseEndsAndItsLateReleaseLeavesTheSuccessorAlone(Fixture fixture, TestedKind kind)
            throws Exception {
        LockHandle held = kind.lock(fixture.connectedClient(fixture.connect()), fixed(SHORT_LEASE))
                .acquire(SOON);
        LossRecorder losses = LossRecorder.of(held);

        Successor successor = Successor.take(fixture, fixture.client());

        assertThat(held.isHeld()).isFalse();
        assertLost(LossCause.LEASE_EXPIRED, () -> held.extend(LONG));
        assertLost(LossCause.LEASE_EXPIRED, held::close);
        losses.awaitOnly(LossCause.LEASE_EXPIRED);
        successor.assertUntouched();
    }

    @EachKind
    default void removalOfOneKeyIsToldOnceAndFreesTheRest(Fixture fixture, TestedKind kind) throws Exception {
        DistributedLock lock = kind.lock(fixture.client(), renewing(LONG));
        LockHandle held = lock.acquire(SOON);
        LossRecorder losses = LossRecorder.of(held);

        // The key is deleted repeatedly, since a slow Redlock master may grant it after the first deletion.
        until("the holder finds out", () -> {
            fixture.store().delete(NAME);
            return catchThrowable(() -> held.extend(LONG)) instanceof LockLostException;
        });

        fixture.store().awaitNothingLeft();
        assertLost(LossCause.REMOVED, held::ensureHeld);
        if (kind.isReentrant()) {
            assertLost(LossCause.REMOVED, lock::tryAcquire);
        }
        assertLost(LossCause.REMOVED, held::close);
        losses.awaitOnly(LossCause.REMOVED);
        assertThat(assertFree(lock)).isGreaterThan(held.token());
    }

    @Slow
    @EachKind
    default void outageIsNotTakenForContentionAndEndsByItself(Fixture fixture, TestedKind kind) throws Exception {
        ClientLink link = fixture.link();
        DistributedLock lock = kind.lock(fixture.connectedClient(link.connectWithShortTimeout()), NON_REENTRANT);

        link.cut();
        long start = System.nanoTime();
        assertOutage(catchThrowable(lock::tryAcquire));
        assertOutage(failureOf(lock.acquireAsync(SHORT_WAIT)));
        assertThat(since(start)).isLessThan(PROMPTLY);
        link.heal();

        lock.acquire(SOON).close();
        fixture.store().awaitNothingLeft();
    }

    @EachKind
    default void timeoutInterruptAndCancelLeaveNothing(Fixture fixture, TestedKind kind) throws Exception {
        LockHandle held = fixture.client().lock(NAME, NON_REENTRANT).acquire(SOON);
        DistributedLock lock = kind.lock(fixture.client(), NON_REENTRANT);

        assertThatThrownBy(() -> lock.acquire(SHORT_WAIT)).isInstanceOf(LockTimeoutException.class);
        BackgroundCall<LockHandle> blocked =
                fixture.inThread(() -> lock.acquire(LONG)).awaitParked();
        letPass(SHORT_WAIT);
        blocked.interrupt();
        assertThat(blocked.failure()).isInstanceOf(InterruptedException.class);
        CompletableFuture<LockHandle> waiting = lock.acquireAsync(LONG);
        letPass(SHORT_WAIT);
        assertThat(waiting.cancel(true)).isTrue();
        held.close();

        fixture.store().awaitNothingLeft();
    }

    @Slow
    @EachKind
    default void lostOrLateRepliesLeaveNoOrphan(Fixture fixture, TestedKind kind) throws Exception {
        assertNoOrphanAtAnyRequest(fixture, (client, name) -> kind.lock(client, name, NON_REENTRANT));
    }
}
