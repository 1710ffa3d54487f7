package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertLost;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.STURDY;
import static io.holdfast.testkit.conformance.Terms.fixed;
import static io.holdfast.testkit.conformance.Terms.renewing;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockTimeoutException;
import io.holdfast.LossCause;
import io.holdfast.testkit.Faults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** While a handle says that it holds the lock, no other does. */
interface OneHolder {
    @Promise
    default void heldLockExcludesOtherClientsUntilItIsReleased(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockClient bob = stage.client();

        LockHandle held = alice.lock(NAME).acquire(SOON);
        String holder = stage.redis().holdingClient(NAME);

        assertThat(held.isHeld()).isTrue();
        assertThat(held.name()).isEqualTo(NAME);
        assertThat(stage.redis().ttl(NAME)).isBetween(Duration.ofSeconds(15), Duration.ofSeconds(30));
        assertThat(bob.lock(NAME).tryAcquire()).isEmpty();
        assertThat(bob.lock(NAME).tryAcquire(MOMENT)).isEmpty();
        assertThat(stage.redis().holdingClient(NAME)).isEqualTo(holder);

        held.close();
        stage.redis().awaitFree(NAME);
        assertThat(bob.lock(NAME).tryAcquire()).isPresent();
        assertThat(stage.redis().holdingClient(NAME)).isNotEqualTo(holder);
    }

    @Promise
    default void heldLockExcludesOtherThreadsOfItsClient(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME);
        LockHandle held = lock.acquire(SOON);

        assertThat(stage.inThread(lock::tryAcquire).result()).isEmpty();
        assertThat(stage.inThread(() -> lock.acquire(MOMENT)).failure()).isInstanceOf(LockTimeoutException.class);

        Worker<Long> next =
                stage.inThread(() -> lock.withLock(SOON, LockHandle::token)).awaitParked();
        held.close();
        assertThat(next.result()).isGreaterThan(held.token());
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void contendingThreadsOfSeveralClientsNeverOverlap(Stage stage) throws Exception {
        List<DistributedLock> threads = new ArrayList<>();
        for (int client = 0; client < 3; client++) {
            threads.addAll(Collections.nCopies(3, stage.client().lock(NAME)));
        }
        Section section = new Section();

        section.contend(stage, threads, 10);

        section.assertOrderly();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void asyncTasksThatShareAThreadNeverOverlap(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME);
        ExecutorService eventLoop = Executors.newSingleThreadExecutor();
        stage.closeAfterwards(eventLoop::shutdownNow);
        Executor later = CompletableFuture.delayedExecutor(MOMENT.toMillis(), TimeUnit.MILLISECONDS, eventLoop);
        Section section = new Section();
        Supplier<CompletableFuture<Void>> task = () -> CompletableFuture.completedFuture(SOON)
                .thenComposeAsync(lock::acquireAsync, eventLoop)
                .thenComposeAsync(
                        held -> {
                            section.enter(held);
                            return CompletableFuture.runAsync(section::leave, later)
                                    .thenCompose(left -> held.closeAsync());
                        },
                        eventLoop);

        resultOf(CompletableFuture.allOf(task.get(), task.get()));

        assertThat(section.visits()).isEqualTo(2);
        section.assertOrderly();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void hashOfAnotherLibraryCountsAsAHolder(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME);
        stage.redis().plantForeignHolder(NAME);

        assertThat(lock.tryAcquire()).isEmpty();
        assertThat(lock.tryAcquire(MOMENT)).isEmpty();
        assertThat(stage.redis().holdingClient(NAME)).isEqualTo(ServerView.FOREIGN_CLIENT);

        // Such a holder announces nothing, and this one has no expiry to wait for.
        CompletableFuture<LockHandle> waiting = lock.acquireAsync(LONG);
        throughout(MOMENT, () -> assertThat(waiting).isNotDone());
        stage.redis().delete(NAME);
        assertThat(resultOf(waiting).isHeld()).isTrue();
    }

    @Promise
    default void validityRunsFromBeforeTheRequestLessADriftMargin(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.topology());
        Duration eachWay = Duration.ofMillis(100);
        Duration drift = LONG.dividedBy(100).plusMillis(2);
        wire.route().delay(eachWay);

        LockHandle held = alice.lock(NAME, fixed(LONG)).acquire(SOON);

        assertThat(held.remaining())
                .isBetween(LONG.minus(SOON), LONG.minus(drift).minus(eachWay.multipliedBy(2)));
        Duration onServer = stage.redis().ttl(NAME);
        assertThat(held.remaining()).isLessThan(onServer);
    }

    @Promise
    default void handleStopsHoldingBeforeItsReleaseIsSent(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockHandle held = stage.client(wire.topology()).lock(NAME, PORTABLE).acquire(SOON);
        Tripwire release = wire.trap(Faults::holdRequest, NAME);

        Worker<Boolean> closing = stage.closeInThread(held);
        release.awaitSprung();

        assertThat(held.isHeld()).isFalse();
        assertThat(held.remaining()).isZero();
        assertThat(stage.redis().isLocked(NAME)).isTrue();
        release.open();
        closing.result();
        stage.redis().awaitFree(NAME);
    }

    @Slow
    @Promise
    default void renewalConfirmedAfterTheDeadlineDoesNotReviveTheHandle(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockHandle held =
                stage.client(wire.topology()).lock(NAME, renewing(STURDY)).acquire(SOON);
        Tripwire renewal = wire.trap(Faults::holdReply, NAME);
        renewal.awaitSprung();
        // Keeps a second renewal on another connection from saving the lock.
        wire.route().freeze();

        until("the handle gives up", () -> !held.isHeld());
        renewal.open();
        wire.route().heal();

        throughout(MOMENT, () -> assertThat(held.isHeld()).isFalse());
        stage.redis().awaitFree(NAME);
        assertLost(LossCause.LEASE_EXPIRED, held::close);
    }
}
