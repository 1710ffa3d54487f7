package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertLost;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.SHORT_TIMEOUT;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.renewing;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockTimeoutException;
import io.holdfast.LossCause;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;

/** The other ways to take a lock: asynchronously, around a task, and as a {@link Lock}. */
interface CallingStyles {
    @Promise
    default void asyncCallsReturnWhileRedisIsSilent(Stage stage) throws Exception {
        Wire wire = stage.wire();
        DistributedLock lock = stage.connectedClient(wire.topology()).lock(NAME);

        wire.route().freeze();
        CompletableFuture<LockHandle> acquiring = lock.acquireAsync(SOON);
        assertThat(acquiring).isNotDone();
        wire.route().heal();
        LockHandle held = resultOf(acquiring);
        assertThat(stage.redis().isLocked(NAME)).isTrue();

        wire.route().freeze();
        CompletableFuture<Void> closing = held.closeAsync();
        assertThat(closing).isNotDone();
        wire.route().heal();
        resultOf(closing);
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void asyncAcquisitionIsNotReentrantAndAnyThreadClosesIt(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME);
        LockHandle held = resultOf(lock.acquireAsync(SOON));

        assertThat(failureOf(lock.acquireAsync(MOMENT))).isInstanceOf(LockTimeoutException.class);
        assertThat(lock.tryAcquire()).isEmpty();

        stage.closeInThread(held).result();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void asyncContinuationMayBlockOnTheSameClient(Stage stage) throws Exception {
        LockHandle first = stage.client().lock(NAME).acquire(SOON);
        LockClient bob = stage.client();
        CompletableFuture<Boolean> continued = bob.lock(NAME).acquireAsync(SOON).thenApply(held -> {
            try (held) {
                return bob.inspect(NAME).isPresent();
            }
        });

        first.close();

        assertThat(resultOf(continued)).isTrue();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void closeAsyncCarriesTheLoss(Stage stage) throws Exception {
        LockHandle held = resultOf(stage.client().lock(NAME).acquireAsync(SOON));
        stage.redis().delete(NAME);

        assertThat(failureOf(held.closeAsync())).isInstanceOf(LockLostException.class);
    }

    @Promise
    default void withLockRunsEachKindOfTaskUnderTheLock(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME);
        AtomicBoolean lockedInRunnable = new AtomicBoolean();

        boolean heldInTask = lock.withLock(SOON, LockHandle::isHeld);
        boolean lockedInCallable = lock.withLock(SOON, () -> stage.redis().isLocked(NAME));
        lock.withLock(SOON, () -> lockedInRunnable.set(stage.redis().isLocked(NAME)));

        assertThat(List.of(heldInTask, lockedInCallable, lockedInRunnable.get()))
                .containsOnly(true);
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void withLockReleasesAndPassesOnWhatTheTaskThrows(Stage stage) {
        DistributedLock lock = stage.client().lock(NAME, renewing(LONG));
        IOException failure = new IOException("The task fails on purpose.");

        assertThatThrownBy(() -> lock.withLock(SOON, held -> {
                    throw failure;
                }))
                .isSameAs(failure);

        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void withLockReportsALossAndRunsNothingWithoutTheLock(Stage stage) {
        DistributedLock lock = stage.client().lock(NAME);
        AtomicBoolean ran = new AtomicBoolean();

        assertLost(
                LossCause.REMOVED, () -> lock.withLock(SOON, () -> stage.redis().delete(NAME)));

        stage.redis().plantForeignHolder(NAME);
        assertThatThrownBy(() -> lock.withLock(MOMENT, () -> ran.set(true))).isInstanceOf(LockTimeoutException.class);
        assertThat(ran).isFalse();
    }

    @Promise
    default void asLockCountsHoldsAcrossItsViewsAndBelongsToItsThread(Stage stage) throws Exception {
        LockClient alice = stage.client();
        Lock lock = alice.lock(NAME).asLock();
        Lock otherView = alice.lock(NAME).asLock();
        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);

        assertThat(lock.tryLock(SOON.toSeconds(), TimeUnit.SECONDS)).isTrue();
        assertThat(otherView.tryLock()).isTrue();

        assertThat(stage.inThread(() -> lock.tryLock(-1, TimeUnit.DAYS)).result())
                .isFalse();
        assertThat(stage.inThread(() -> catchThrowable(lock::unlock)).result())
                .isInstanceOf(IllegalMonitorStateException.class);
        lock.unlock();
        assertThat(stage.redis().isLocked(NAME)).isTrue();
        lock.unlock();
        stage.redis().awaitFree(NAME);
        assertThatThrownBy(otherView::unlock).isInstanceOf(IllegalMonitorStateException.class);
        assertThatThrownBy(lock::newCondition).isInstanceOf(UnsupportedOperationException.class);
    }

    @Promise
    default void asLockWaitsThroughAnInterruptUnlessAskedNotTo(Stage stage) throws Exception {
        LockHandle held = stage.client().lock(NAME).acquire(SOON);
        Lock lock = stage.client().lock(NAME).asLock();
        Worker<Boolean> stubborn =
                stage.inThread(() -> interruptedOnceHolding(stage, lock)).awaitParked();
        Worker<Boolean> yielding = stage.inThread(() -> {
                    lock.lockInterruptibly();
                    return true;
                })
                .awaitParked();

        stubborn.interrupt();
        yielding.interrupt();

        assertThat(yielding.failure()).isInstanceOf(InterruptedException.class);
        throughout(MOMENT, () -> assertThat(stubborn.isDone()).isFalse());
        held.close();
        assertThat(stubborn.result()).as("the interrupt stays set").isTrue();
        stage.redis().awaitFree(NAME);
    }

    @Slow
    @Promise
    default void asLockWaitsThroughAnOutage(Stage stage) throws Exception {
        Wire wire = stage.wire();
        Lock lock = stage.connectedClient(wire.impatient()).lock(NAME).asLock();
        wire.route().cut();

        Worker<Boolean> waiter = stage.inThread(() -> interruptedOnceHolding(stage, lock));

        throughout(SHORT_TIMEOUT.plus(MOMENT), () -> assertThat(waiter.isDone()).isFalse());
        wire.route().heal();
        assertThat(waiter.result()).isFalse();
    }

    @Promise
    default void asLockReportsALossAtUnlock(Stage stage) throws Exception {
        Lock lock = stage.client().lock(NAME).asLock();
        assertThat(lock.tryLock(SOON.toSeconds(), TimeUnit.SECONDS)).isTrue();
        stage.redis().delete(NAME);

        assertLost(LossCause.REMOVED, lock::unlock);

        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
    }

    private static boolean interruptedOnceHolding(Stage stage, Lock lock) {
        lock.lock();
        try {
            boolean interrupted = Thread.interrupted();
            assertThat(stage.redis().isLocked(NAME)).isTrue();
            return interrupted;
        } finally {
            lock.unlock();
        }
    }
}
