package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.FailureAssertions.assertLost;
import static io.holdfast.testkit.conformance.FailureAssertions.assertUnavailable;
import static io.holdfast.testkit.conformance.LockAssertions.assertBusy;
import static io.holdfast.testkit.conformance.LockAssertions.assertFree;
import static io.holdfast.testkit.conformance.LockAssertions.assertWouldWaitForItself;
import static io.holdfast.testkit.conformance.LockAssertions.awaitWaiters;
import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.PROMPTLY;
import static io.holdfast.testkit.conformance.TestValues.SAFE_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_LEASE;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.TestValues.renewing;
import static io.holdfast.testkit.conformance.Waits.atBestWithin;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockMode;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.LossCause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.stream.IntStream;

/** Add this to a conformance test if the backend gives semaphores here. Without it, the suite expects their refusal. */
public interface ClaimsSemaphores {
    @Promise
    default void eachAcquisitionTakesAPermitOfItsOwnUntilNoneIsLeft(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        DistributedLock semaphore = alice.semaphore(NAME, 3);
        DistributedLock rival = fixture.client().semaphore(NAME, 3);

        List<LockHandle> held = List.of(semaphore.acquire(SOON), rival.acquire(SOON), semaphore.acquire(SOON));

        assertBusy(semaphore);
        assertBusy(rival);
        assertThat(held).map(LockHandle::token).isSorted().doesNotHaveDuplicates();
        assertThat(alice.holds()).hasSize(2);
        assertThat(alice.inspect(NAME))
                .map(info -> List.of(info.mode(), info.holders(), info.permits(), info.token()))
                .contains(List.of(LockMode.PERMIT, 3, 3, held.get(0).token()));
        fixture.closeInThread(held.get(0)).result();
        assertThat(assertFree(rival)).isGreaterThan(held.get(2).token());
        held.forEach(LockHandle::close);
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void standardLockOfASemaphoreTakesAPermitEachTime(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        Lock permits = alice.semaphore(NAME, 2).asLock();

        assertThat(List.of(permits.tryLock(), permits.tryLock(), permits.tryLock()))
                .containsExactly(true, true, false);
        assertWouldWaitForItself(() -> alice.lock(NAME).acquire(SOON));
        permits.unlock();
        assertFree(alice.semaphore(NAME, 2));
        permits.unlock();

        fixture.store().awaitNothingLeft();
        alice.lock(NAME).withLock(SOON, () -> assertWouldWaitForItself(alice.semaphore(NAME, 2)::tryAcquire));
    }

    @Slow
    @Promise
    default void contendingClientsUseEveryPermitAndNeverOneMore(Fixture fixture) throws Exception {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        CountDownLatch full = new CountDownLatch(3);
        Queue<Long> tokens = new ConcurrentLinkedQueue<>();
        List<BackgroundCall<Boolean>> callers = new ArrayList<>();
        for (LockClient client : List.of(fixture.client(), fixture.client(), fixture.client())) {
            Callable<Boolean> caller = () -> {
                for (int turn = 0; turn < 10; turn++) {
                    try (LockHandle permit = client.semaphore(NAME, 3).acquire(SOON)) {
                        most.accumulateAndGet(inside.incrementAndGet(), Math::max);
                        tokens.add(permit.token());
                        full.countDown();
                        assertThat(full.await(SOON.toSeconds(), TimeUnit.SECONDS))
                                .isTrue();
                        letPass(Duration.ofMillis(2));
                        inside.decrementAndGet();
                    }
                }
                return true;
            };
            IntStream.range(0, 3).forEach(thread -> callers.add(fixture.inThread(caller)));
        }

        for (BackgroundCall<Boolean> caller : callers) {
            caller.result();
        }

        assertThat(most).hasValue(3);
        assertThat(tokens).hasSize(90).doesNotHaveDuplicates();
        fixture.store().awaitNothingLeft();
    }

    @Slow
    @Promise
    default void deadHoldersPermitReturnsWithinItsLeaseWhileAnotherIsRenewed(Fixture fixture) throws Exception {
        ClientLink link = fixture.link();
        DistributedLock semaphore = fixture.client().semaphore(NAME, 2, renewing(LONG));
        LockHandle living = semaphore.acquire(SOON);
        LockHandle dead = fixture.connectedClient(link.connect())
                .semaphore(NAME, 2, renewing(SAFE_LEASE))
                .acquire(SOON);
        CompletableFuture<LockHandle> waiting = semaphore.acquireAsync(LONG);
        throughout(SAFE_LEASE.plus(SHORT_WAIT), () -> assertThat(waiting).isNotDone());

        link.freeze();
        long frozenAt = System.nanoTime();

        LockHandle next = resultOf(waiting);
        assertThat(since(frozenAt)).isLessThan(PROMPTLY);
        assertThat(dead.isHeld()).isFalse();
        assertThat(next.token()).isGreaterThan(dead.token());
        assertBusy(semaphore);
        living.close();
        next.close();
        fixture.store().awaitNothingLeft();
    }

    @Slow
    @Promise
    default void waiterGetsAPermitAsSoonAsItsLeaseEnds(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();

        atBestWithin(SHORT_LEASE.plus(SHORT_WAIT), name -> {
            LockClient dying = fixture.client();
            LockHandle living = alice.semaphore(name, 2, renewing(LONG)).acquire(SOON);
            dying.semaphore(name, 2, renewing(SHORT_LEASE)).acquire(SOON);
            long diedAt = System.nanoTime();
            dying.close();

            assertFree(alice.semaphore(name, 2));
            Duration waited = since(diedAt);
            living.close();
            return waited;
        });
    }

    @Promise
    default void permitsThatComeFreeTogetherServeAsManyWaiters(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        LockHandle exclusive = alice.lock(NAME, NON_REENTRANT).acquire(SOON);
        List<CompletableFuture<LockHandle>> calls = new ArrayList<>();
        for (LockClient client : List.of(alice, bob, bob, alice, bob, alice)) {
            calls.add(client.semaphore(NAME, 4).acquireAsync(LONG));
            awaitWaiters(alice, calls.size());
        }

        exclusive.close();

        for (CompletableFuture<LockHandle> call : calls.subList(0, 4)) {
            resultOf(call);
        }
        throughout(SHORT_WAIT, () -> assertThat(calls.subList(4, 6)).noneMatch(CompletableFuture::isDone));
        for (CompletableFuture<LockHandle> call : calls) {
            resultOf(call).close();
        }
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void anotherNumberOfPermitsIsRefusedUntilNobodyHolds(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        LockHandle held = alice.semaphore(NAME, 10).acquire(SOON);

        for (int other : List.of(1, 10_000)) {
            Throwable refusal = failureOf(bob.semaphore(NAME, other).acquireAsync(LONG));
            assertUnavailable(Reason.PERMITS_DIFFER, refusal);
            assertThat(refusal).hasMessageContainingAll(NAME, other + " permits", "with 10.");
        }
        assertUnavailable(Reason.PERMITS_DIFFER, catchThrowable(alice.semaphore(NAME, 9)::tryAcquire));
        held.close();

        assertThat(assertFree(bob.semaphore(NAME, 10_000))).isGreaterThan(held.token());
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void anotherNumberOfPermitsThanAWaitersIsRefused(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        LockHandle exclusive = alice.lock(NAME, NON_REENTRANT).acquire(SOON);
        CompletableFuture<LockHandle> ahead = bob.lock(NAME).acquireAsync(LONG);
        awaitWaiters(alice, 1);
        CompletableFuture<LockHandle> waiting = bob.semaphore(NAME, 2).acquireAsync(LONG);
        awaitWaiters(alice, 2);

        assertUnavailable(
                Reason.PERMITS_DIFFER, failureOf(bob.semaphore(NAME, 3).acquireAsync(LONG)));

        exclusive.close();
        resultOf(ahead).close();
        resultOf(waiting).close();
        fixture.store().awaitNothingLeft();
    }

    @Promise
    default void forcedReleaseFreesOnePermitAndLeavesTheOthers(Fixture fixture) throws Exception {
        LockClient alice = fixture.client();
        DistributedLock semaphore = alice.semaphore(NAME, 2);
        LockHandle kept = semaphore.acquire(SOON);
        LockHandle stuck = semaphore.acquire(SOON);
        CompletableFuture<LockHandle> waiting = semaphore.acquireAsync(LONG);

        assertThat(alice.forceRelease(NAME, stuck.token())).isTrue();

        LockHandle next = resultOf(waiting);
        assertLost(LossCause.REMOVED, stuck::close);
        assertBusy(semaphore);
        kept.close();
        next.close();
    }

    @Promise
    default void numberOfPermitsPastItsLimitsIsRefusedAtOnce(Fixture fixture) {
        LockClient alice = fixture.client();

        for (int permits : List.of(-1, 0, 10_001)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> alice.semaphore(NAME, permits))
                    .withMessageContainingAll("1 to 10,000", "given " + permits);
        }
    }
}
