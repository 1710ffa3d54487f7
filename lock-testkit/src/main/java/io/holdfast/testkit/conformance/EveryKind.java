package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertLost;
import static io.holdfast.testkit.conformance.Failures.assertOutage;
import static io.holdfast.testkit.conformance.KindChecks.assertBusy;
import static io.holdfast.testkit.conformance.KindChecks.assertFree;
import static io.holdfast.testkit.conformance.KindChecks.assertNoOrphanAtAnyRequest;
import static io.holdfast.testkit.conformance.KindChecks.awaitNothingLeft;
import static io.holdfast.testkit.conformance.Terms.BRIEF;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.PROMPTLY;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.STURDY;
import static io.holdfast.testkit.conformance.Terms.fixed;
import static io.holdfast.testkit.conformance.Terms.renewing;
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
import java.util.concurrent.CompletableFuture;

/** The promises that rest on a backend and its servers, for each kind of lock that is claimed. Any other is refused. */
interface EveryKind {
    @Promise
    default void kindThatIsNotClaimedIsRefusedUpFrontWithTheReason(Stage stage) {
        Wire wire = stage.wire();
        LockClient alice = stage.client(wire.topology());

        for (Kind kind : Kind.values()) {
            Throwable refusal = catchThrowable(() -> kind.lock(alice, PORTABLE));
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
                                });
            }
        }

        assertThat(wire.requestsAbout(NAME)).isZero();
    }

    @EachKind
    default void takesTurnsWithThePlainLockUnderRisingTokens(Stage stage, Kind kind) throws Exception {
        DistributedLock plain = stage.client().lock(NAME, PORTABLE);
        DistributedLock lock = kind.lock(stage.client(), PORTABLE);
        LockHandle first = plain.acquire(SOON);
        assertBusy(lock);
        CompletableFuture<LockHandle> waiting = lock.acquireAsync(LONG);
        throughout(MOMENT, () -> assertThat(waiting).isNotDone());

        first.close();
        LockHandle second = resultOf(waiting);
        assertBusy(plain);
        CompletableFuture<LockHandle> last = plain.acquireAsync(LONG);
        throughout(MOMENT, () -> assertThat(last).isNotDone());
        resultOf(second.closeAsync());

        assertThat(second.isHeld()).isFalse();
        assertThat(second.token())
                .isStrictlyBetween(first.token(), resultOf(last).token());
        resultOf(last).close();
        awaitNothingLeft(stage);
    }

    @Slow
    @EachKind
    default void isRenewedUntilItsHolderIsCutOffAndThenFrees(Stage stage, Kind kind) throws Exception {
        Wire wire = stage.wire();
        DistributedLock plain = stage.client().lock(NAME, PORTABLE);
        LockHandle held = kind.lock(stage.connectedClient(wire.topology()), renewing(STURDY))
                .acquire(SOON);
        Losses losses = Losses.of(held);

        throughout(STURDY.plus(MOMENT), held::ensureHeld);
        assertBusy(plain);
        wire.route().freeze();

        try (LockHandle next = plain.acquire(PROMPTLY)) {
            assertThat(held.isHeld()).isFalse();
            assertThat(next.token()).isGreaterThan(held.token());
        }
        losses.awaitOnly(LossCause.LEASE_EXPIRED);
        awaitNothingLeft(stage);
    }

    @Slow
    @EachKind
    default void fixedLeaseEndsAndItsLateReleaseLeavesTheSuccessorAlone(Stage stage, Kind kind) throws Exception {
        LockHandle held =
                kind.lock(stage.connectedClient(stage.topology()), fixed(BRIEF)).acquire(SOON);
        Losses losses = Losses.of(held);

        Successor successor = Successor.take(stage, stage.client());

        assertThat(held.isHeld()).isFalse();
        assertLost(LossCause.LEASE_EXPIRED, () -> held.extend(LONG));
        assertLost(LossCause.LEASE_EXPIRED, held::close);
        losses.awaitOnly(LossCause.LEASE_EXPIRED);
        successor.assertUntouched();
    }

    @EachKind
    default void removalOfOneKeyIsToldOnceAndFreesTheRest(Stage stage, Kind kind) throws Exception {
        DistributedLock lock = kind.lock(stage.client(), renewing(LONG));
        LockHandle held = lock.acquire(SOON);
        Losses losses = Losses.of(held);

        // Again and again, since a slow Redlock master may grant after the first.
        until("the holder finds out", () -> {
            stage.redis().delete(NAME);
            return catchThrowable(() -> held.extend(LONG)) instanceof LockLostException;
        });

        awaitNothingLeft(stage);
        assertLost(LossCause.REMOVED, held::ensureHeld);
        assertLost(LossCause.REMOVED, lock::tryAcquire);
        assertLost(LossCause.REMOVED, held::close);
        losses.awaitOnly(LossCause.REMOVED);
        assertThat(assertFree(lock)).isGreaterThan(held.token());
    }

    @Slow
    @EachKind
    default void outageIsNotTakenForContentionAndEndsByItself(Stage stage, Kind kind) throws Exception {
        Wire wire = stage.wire();
        DistributedLock lock = kind.lock(stage.connectedClient(wire.impatient()), PORTABLE);

        wire.route().cut();
        long start = System.nanoTime();
        assertOutage(catchThrowable(lock::tryAcquire));
        assertOutage(failureOf(lock.acquireAsync(MOMENT)));
        assertThat(since(start)).isLessThan(PROMPTLY);
        wire.route().heal();

        lock.acquire(SOON).close();
        awaitNothingLeft(stage);
    }

    @EachKind
    default void timeoutInterruptAndCancelLeaveNothing(Stage stage, Kind kind) throws Exception {
        LockHandle held = stage.client().lock(NAME, PORTABLE).acquire(SOON);
        DistributedLock lock = kind.lock(stage.client(), PORTABLE);

        assertThatThrownBy(() -> lock.acquire(MOMENT)).isInstanceOf(LockTimeoutException.class);
        Worker<LockHandle> blocked = stage.inThread(() -> lock.acquire(LONG)).awaitParked();
        letPass(MOMENT);
        blocked.interrupt();
        assertThat(blocked.failure()).isInstanceOf(InterruptedException.class);
        CompletableFuture<LockHandle> waiting = lock.acquireAsync(LONG);
        letPass(MOMENT);
        assertThat(waiting.cancel(true)).isTrue();
        held.close();

        awaitNothingLeft(stage);
    }

    @Slow
    @EachKind
    default void lostOrLateRepliesLeaveNoOrphan(Stage stage, Kind kind) throws Exception {
        assertNoOrphanAtAnyRequest(stage, (client, name) -> kind.lock(client, name, PORTABLE));
    }
}
