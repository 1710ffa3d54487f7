package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Terms.BRIEF;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.SHORT_TIMEOUT;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.STURDY;
import static io.holdfast.testkit.conformance.Terms.fixed;
import static io.holdfast.testkit.conformance.Terms.renewing;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockTimeoutException;
import io.holdfast.testkit.Faults;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A blocking acquisition belongs to its thread, any other to its handle. */
interface Ownership {
    @Promise
    default void reentryKeepsTheTokenAndTheLastCloseReleases(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockHandle outer = alice.lock(NAME, fixed(LONG)).acquire(SOON);

        LockHandle inner = alice.lock(NAME, fixed(BRIEF)).tryAcquire().orElseThrow();

        assertThat(inner.token()).isEqualTo(outer.token());
        assertThat(inner.remaining()).as("the first acquisition's lease").isGreaterThan(SOON);
        inner.close();
        inner.close();
        assertThat(inner.isHeld()).isFalse();
        assertThat(outer.isHeld()).isTrue();
        assertThat(stage.redis().ttl(NAME)).isGreaterThan(SOON);
        outer.close();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void handlesOfOneThreadMayCloseInAnyOrder(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME);
        LockHandle outer = lock.acquire(SOON);
        LockHandle inner = lock.acquire(SOON);

        outer.close();

        assertThat(inner.isHeld()).isTrue();
        assertThat(stage.redis().isLocked(NAME)).isTrue();
        inner.close();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void threadDoesNotReenterThroughAnotherClient(Stage stage) throws Exception {
        stage.client().lock(NAME).acquire(SOON);

        assertThat(stage.client().lock(NAME).tryAcquire()).isEmpty();
    }

    @Promise
    default void slowRepliesChangeNoHoldCount(Stage stage) throws Exception {
        Wire wire = stage.wire();
        DistributedLock lock = stage.connectedClient(wire.impatient()).lock(NAME, renewing(LONG));
        Tripwire grant = wire.trap(Faults::holdReply, NAME);
        Worker<Boolean> delaying = stage.inThread(() -> {
            grant.awaitSprung();
            letPass(SHORT_TIMEOUT.plus(MOMENT));
            grant.open();
            return true;
        });
        LockHandle outer = lock.acquire(SOON);
        delaying.result();
        LockHandle inner = lock.acquire(SOON);
        Tripwire release = wire.trap(Faults::holdReply, NAME);

        inner.close();
        assertThat(stage.redis().isLocked(NAME)).isTrue();
        outer.close();

        release.awaitSprung();
        release.open();
        stage.redis().awaitFree(NAME);
    }

    @Slow
    @Promise
    default void anotherThreadCannotCloseAThreadsLockWhichStaysRenewed(Stage stage) throws Exception {
        LockHandle held = stage.client().lock(NAME, renewing(STURDY)).acquire(SOON);

        assertThat(stage.closeInThread(held).failure())
                .isInstanceOf(IllegalMonitorStateException.class)
                .hasMessageContaining(NAME);
        assertThat(failureOf(stage.inThread(held::closeAsync).result()))
                .isInstanceOf(IllegalMonitorStateException.class);

        throughout(STURDY.plus(MOMENT), held::ensureHeld);
        assertThat(stage.redis().isLocked(NAME)).isTrue();
        held.close();
        stage.redis().awaitFree(NAME);
    }

    @Slow
    @Promise
    default void nonReentrantLockOutlivesItsThreadAndAnyThreadClosesIt(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME, renewing(STURDY).withReentrant(false));

        LockHandle held = stage.inThread(() -> lock.acquire(SOON)).result();

        throughout(STURDY.plus(MOMENT), held::ensureHeld);
        held.close();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void nonReentrantLockExcludesItsOwnThread(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockHandle held = alice.lock(NAME, PORTABLE).acquire(SOON);

        assertThat(alice.lock(NAME, PORTABLE).tryAcquire(MOMENT)).isEmpty();
        assertThat(alice.lock(NAME).tryAcquire()).isEmpty();

        assertThat(held.isHeld()).isTrue();
        assertThat(stage.redis().isLocked(NAME)).isTrue();
    }

    @Promise
    default void closeWaitsForRedisEvenOnAnInterruptedThread(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockHandle held = stage.client(wire.topology()).lock(NAME).acquire(SOON);
        wire.route().delay(Duration.ofMillis(100));

        Thread.currentThread().interrupt();
        held.close();

        assertThat(Thread.interrupted()).as("the interrupt stays set").isTrue();
        assertThat(stage.redis().isLocked(NAME)).isFalse();
    }

    @Promise
    default void secondCloseLeavesALaterAcquisitionAlone(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME);
        LockHandle first = lock.acquire(SOON);
        first.close();
        LockHandle second = lock.acquire(SOON);

        first.close();
        resultOf(first.closeAsync());

        assertThat(second.isHeld()).isTrue();
        assertThat(stage.redis().isLocked(NAME)).isTrue();
    }

    @Promise
    default void interruptEndsAWaitButNotATry(Stage stage) throws Exception {
        DistributedLock lock = stage.connectedClient(stage.topology()).lock(NAME);

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> lock.acquire(SOON)).isInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted())
                .as("the exception consumes the interrupt")
                .isFalse();
        stage.redis().awaitFree(NAME);

        Thread.currentThread().interrupt();
        Optional<LockHandle> held = lock.tryAcquire();
        assertThat(Thread.interrupted()).as("the interrupt stays set").isTrue();
        assertThat(held).isPresent();
    }

    @Promise
    default void reentryAndLocalWaitersSendNothing(Stage stage) throws Exception {
        Wire wire = stage.wire();
        DistributedLock lock = stage.client(wire.topology()).lock(NAME, fixed(LONG));
        LockHandle held = lock.acquire(SOON);
        wire.awaitSilenceAbout(NAME, MOMENT);
        long before = wire.requestsAbout(NAME);

        for (int round = 0; round < 100; round++) {
            lock.withLock(SOON, held::ensureHeld);
        }
        List<CompletableFuture<LockHandle>> waiters =
                Stream.generate(() -> lock.acquireAsync(BRIEF)).limit(10).toList();
        for (CompletableFuture<LockHandle> waiter : waiters) {
            assertThat(failureOf(waiter)).isInstanceOf(LockTimeoutException.class);
        }

        assertThat(wire.requestsAbout(NAME)).isPositive().isEqualTo(before);
    }
}
