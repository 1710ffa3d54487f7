package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertOutage;
import static io.holdfast.testkit.conformance.Terms.BRIEF;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.PROMPTLY;
import static io.holdfast.testkit.conformance.Terms.SHORT_TIMEOUT;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.STURDY;
import static io.holdfast.testkit.conformance.Terms.renewing;
import static io.holdfast.testkit.conformance.Waits.atBestWithin;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Contention and an outage look different, both answers come in time, and the client recovers by itself. */
interface BusyIsNotDown {
    @Promise
    default void contentionEndsInATimeoutAfterTheWholeWait(Stage stage) throws Exception {
        stage.client().lock(NAME, PORTABLE).acquire(SOON);
        DistributedLock lock = stage.connectedClient(stage.topology()).lock(NAME);
        long start = System.nanoTime();

        assertThatThrownBy(() -> lock.acquire(BRIEF))
                .isInstanceOf(LockTimeoutException.class)
                .hasMessageContaining(NAME);

        assertThat(since(start)).isBetween(BRIEF, PROMPTLY);
        assertThatThrownBy(() -> lock.acquire(Duration.ZERO)).isInstanceOf(LockTimeoutException.class);
    }

    @Slow
    @Promise
    default void refusedConnectionsAreAnOutageForEveryCallUntilTheyEnd(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.impatient());
        wire.route().cut();

        assertEveryCallReportsAnOutage(stage, alice);

        wire.route().heal();
        alice.lock(NAME).acquire(SOON);
        assertThat(stage.redis().isLocked(NAME)).isTrue();
    }

    @Slow
    @Promise
    default void silenceIsAnOutageForEveryCallUntilItEnds(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.impatient());
        wire.route().freeze();

        assertEveryCallReportsAnOutage(stage, alice);

        wire.route().heal();
        alice.lock(NAME).acquire(SOON);
        assertThat(stage.redis().isLocked(NAME)).isTrue();
    }

    @Slow
    @Promise
    default void silenceEndsACallWithinItsWaitPlusOneCommandTimeout(Stage stage) throws Exception {
        // A second request is under way when this wait ends, and nothing may be waited for after that one.
        Duration wait = SHORT_TIMEOUT.plus(MOMENT);
        Duration threadHops = MOMENT.multipliedBy(2);

        atBestWithin(wait.plus(SHORT_TIMEOUT).plus(threadHops), name -> {
            Wire wire = stage.wire();
            DistributedLock lock = stage.connectedClient(wire.impatient()).lock(name);
            wire.route().freeze();
            long start = System.nanoTime();

            Throwable thrown = catchThrowable(() -> lock.acquire(wait));

            Duration took = since(start);
            assertOutage(thrown);
            assertThat(took).isGreaterThanOrEqualTo(wait);
            return took;
        });
    }

    @Promise
    default void localWaitersBehindAnUnansweredRequestHearOfTheOutageToo(Stage stage) throws Exception {
        Wire wire = stage.wire();
        DistributedLock lock = stage.connectedClient(wire.impatient()).lock(NAME);
        wire.route().freeze();

        CompletableFuture<LockHandle> first = lock.acquireAsync(LONG);
        CompletableFuture<LockHandle> second = lock.acquireAsync(MOMENT);
        Worker<Optional<LockHandle>> third = stage.inThread(lock::tryAcquire);

        assertOutage(failureOf(second));
        assertOutage(third.failure());
        wire.route().heal();
        assertThat(resultOf(first).isHeld()).isTrue();
    }

    @Promise
    default void waiterOutlastsAnOutage(Stage stage) throws Exception {
        LockHandle held = stage.client().lock(NAME).acquire(SOON);
        Wire wire = stage.wire();
        CompletableFuture<LockHandle> waiting = stage.waiterOn(wire, NAME);

        wire.route().cut();
        held.close();
        throughout(BRIEF, () -> assertThat(waiting).isNotDone());
        wire.route().heal();

        assertThat(resultOf(waiting).token()).isGreaterThan(held.token());
        assertThat(stage.redis().isLocked(NAME)).isTrue();
    }

    @Slow
    @Promise
    default void clientStartedDuringAnOutageWorksOnceItEnds(Stage stage) throws Exception {
        Wire wire = stage.wire();
        wire.route().cut();
        DistributedLock lock = stage.client(wire.impatient()).lock(NAME);
        assertOutage(catchThrowable(lock::tryAcquire));

        wire.route().heal();

        lock.acquire(SOON);
        assertThat(stage.redis().isLocked(NAME)).isTrue();
    }

    @Slow
    @Promise
    default void holderKeepsItsLockThroughDroppedConnections(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockHandle held =
                stage.client(wire.topology()).lock(NAME, renewing(STURDY)).acquire(SOON);

        wire.route().dropConnections();

        throughout(STURDY.plus(MOMENT), held::ensureHeld);
        held.close();
        stage.redis().awaitFree(NAME);
    }

    private static void assertEveryCallReportsAnOutage(Stage stage, LockClient client) throws InterruptedException {
        long start = System.nanoTime();
        List<Worker<?>> calls = List.of(
                stage.inThread(() -> client.lock(NAME).acquire(MOMENT)),
                stage.inThread(() -> client.lock("try").tryAcquire()),
                stage.inThread(() -> client.lock("timed try").tryAcquire(MOMENT)),
                stage.inThread(() -> client.lock("plain").asLock().tryLock()),
                stage.inThread(() -> client.inspect(NAME)),
                stage.inThread(() -> client.forceRelease(NAME, 1)));

        assertOutage(failureOf(client.lock("async").acquireAsync(MOMENT)));
        for (Worker<?> call : calls) {
            assertOutage(call.failure());
        }
        assertThat(since(start)).isLessThan(PROMPTLY);
        assertThat(calls.get(0).failure()).hasMessageContaining(NAME);
    }
}
