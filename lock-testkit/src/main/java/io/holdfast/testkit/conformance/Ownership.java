package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_TIMEOUT;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.fixed;
import static io.holdfast.testkit.conformance.TestValues.renewing;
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
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A blocking acquisition belongs to its thread, any other to its handle. */
interface Ownership {
    @Promise
    default void reentryKeepsTheTokenAndTheLastCloseReleases(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockHandle outer = alice.lock(NAME, fixed(LONG)).acquire(SOON);

        LockHandle inner = alice.lock(NAME, fixed(SHORT_LEASE)).tryAcquire().orElseThrow();

        assertThat(inner.token()).isEqualTo(outer.token());
        assertThat(inner.remaining()).as("the first acquisition's lease").isGreaterThan(SOON);
        inner.close();
        inner.close();
        assertThat(inner.isHeld()).isFalse();
        assertThat(outer.isHeld()).isTrue();
        assertThat(fixture.store().ttl(NAME)).isGreaterThan(SOON);
        outer.close();
        fixture.store().awaitFree(NAME);
    }

    @Promise
    default void handlesOfOneThreadMayCloseInAnyOrder(Fixture fixture) throws Exception {
        DistributedLock lock = fixture.client().lock(NAME);
        LockHandle outer = lock.acquire(SOON);
        LockHandle inner = lock.acquire(SOON);

        outer.close();

        assertThat(inner.isHeld()).isTrue();
        assertThat(fixture.store().isLocked(NAME)).isTrue();
        inner.close();
        fixture.store().awaitFree(NAME);
    }

    @Promise
    default void threadDoesNotReenterThroughAnotherClient(Fixture fixture) throws Exception {
        fixture.client().lock(NAME).acquire(SOON);

        assertThat(fixture.client().lock(NAME).tryAcquire()).isEmpty();
    }

    @Promise
    default void slowRepliesChangeNoHoldCount(Fixture fixture) throws Exception {
        ClientLink link = fixture.link();
        DistributedLock lock =
                fixture.connectedClient(link.connectWithShortTimeout()).lock(NAME, renewing(LONG));
        LinkTrap grant = link.trap(RequestFault.HOLD_REPLY, NAME);
        BackgroundCall<Boolean> delaying = fixture.inThread(() -> {
            grant.awaitSprung();
            letPass(SHORT_TIMEOUT.plus(SHORT_WAIT));
            grant.open();
            return true;
        });
        LockHandle outer = lock.acquire(SOON);
        delaying.result();
        LockHandle inner = lock.acquire(SOON);
        LinkTrap release = link.trap(RequestFault.HOLD_REPLY, NAME);

        inner.close();
        assertThat(fixture.store().isLocked(NAME)).isTrue();
        outer.close();

        release.awaitSprung();
        release.open();
        fixture.store().awaitFree(NAME);
    }

    @Slow
    @Promise
    default void anotherThreadCannotCloseAThreadsLockWhichStaysRenewed(Fixture fixture) throws Exception {
        LockHandle held = fixture.client().lock(NAME, renewing(SAFE_LEASE)).acquire(SOON);

        assertThat(fixture.closeInThread(held).failure())
                .isInstanceOf(IllegalMonitorStateException.class)
                .hasMessageContaining(NAME);
        assertThat(failureOf(fixture.inThread(held::closeAsync).result()))
                .isInstanceOf(IllegalMonitorStateException.class);

        throughout(SAFE_LEASE.plus(SHORT_WAIT), held::ensureHeld);
        assertThat(fixture.store().isLocked(NAME)).isTrue();
        held.close();
        fixture.store().awaitFree(NAME);
    }

    @Slow
    @Promise
    default void nonReentrantLockOutlivesItsThreadAndAnyThreadClosesIt(Fixture fixture) throws Exception {
        DistributedLock lock = fixture.client().lock(NAME, renewing(SAFE_LEASE).withReentrant(false));

        LockHandle held = fixture.inThread(() -> lock.acquire(SOON)).result();

        throughout(SAFE_LEASE.plus(SHORT_WAIT), held::ensureHeld);
        held.close();
        fixture.store().awaitFree(NAME);
    }

    @Promise
    default void nonReentrantLockExcludesItsOwnThread(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockHandle held = alice.lock(NAME, NON_REENTRANT).acquire(SOON);

        assertThat(alice.lock(NAME, NON_REENTRANT).tryAcquire(SHORT_WAIT)).isEmpty();
        assertThat(alice.lock(NAME).tryAcquire()).isEmpty();

        assertThat(held.isHeld()).isTrue();
        assertThat(fixture.store().isLocked(NAME)).isTrue();
    }

    @Promise
    default void closeWaitsForTheStoreEvenOnAnInterruptedThread(Fixture fixture) throws Exception {
        ClientLink link = fixture.link();
        LockHandle held = fixture.client(link.connect()).lock(NAME).acquire(SOON);
        link.delay(Duration.ofMillis(100));

        Thread.currentThread().interrupt();
        held.close();

        assertThat(Thread.interrupted()).as("the interrupt stays set").isTrue();
        assertThat(fixture.store().isLocked(NAME)).isFalse();
    }

    @Promise
    default void secondCloseLeavesALaterAcquisitionAlone(Fixture fixture) throws Exception {
        DistributedLock lock = fixture.client().lock(NAME);
        LockHandle first = lock.acquire(SOON);
        first.close();
        LockHandle second = lock.acquire(SOON);

        first.close();
        resultOf(first.closeAsync());

        assertThat(second.isHeld()).isTrue();
        assertThat(fixture.store().isLocked(NAME)).isTrue();
    }

    @Promise
    default void interruptEndsAWaitButNotATry(Fixture fixture) throws Exception {
        DistributedLock lock = fixture.connectedClient(fixture.connect()).lock(NAME);

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> lock.acquire(SOON)).isInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted())
                .as("the exception consumes the interrupt")
                .isFalse();
        fixture.store().awaitFree(NAME);

        Thread.currentThread().interrupt();
        Optional<LockHandle> held = lock.tryAcquire();
        assertThat(Thread.interrupted()).as("the interrupt stays set").isTrue();
        assertThat(held).isPresent();
    }

    @Promise
    default void reentryAndLocalWaitersSendNothing(Fixture fixture) throws Exception {
        ClientLink link = fixture.link();
        DistributedLock lock = fixture.client(link.connect()).lock(NAME, fixed(LONG));
        LockHandle held = lock.acquire(SOON);
        if (this instanceof ClaimsNamedHolders) {
            fixture.awaitDescribed(NAME);
        }
        link.awaitSilenceAbout(NAME, SHORT_WAIT);
        long before = link.requestsAbout(NAME);

        for (int round = 0; round < 100; round++) {
            lock.withLock(SOON, held::ensureHeld);
        }
        List<CompletableFuture<LockHandle>> waiters =
                Stream.generate(() -> lock.acquireAsync(SHORT_LEASE)).limit(10).toList();
        for (CompletableFuture<LockHandle> waiter : waiters) {
            assertThat(failureOf(waiter)).isInstanceOf(LockTimeoutException.class);
        }

        assertThat(link.requestsAbout(NAME)).isPositive().isEqualTo(before);
    }
}
