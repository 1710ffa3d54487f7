package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockTimeoutException;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Keys, subscriptions, connections and traffic do not grow with the names used or the callers waiting. */
interface NothingGrows {
    @Promise
    default void namesUsedOnceLeaveOnlyABoundedSetOfExpiringKeys(Stage stage) throws Exception {
        LockClient alice = stage.client();
        long early = alice.lock("{tenant}:early").withLock(SOON, LockHandle::token);
        // A key per slot is allowed, and one hash tag shows that bound with hundreds of names, not many thousands.
        for (int number = 0; number < 100; number++) {
            alice.lock("{tenant}:" + number).acquire(SOON).close();
        }

        eventually(() -> assertThat(stage.redis().keyCount()).isLessThanOrEqualTo(5));
        assertThat(stage.redis().keysWithoutExpiry()).isZero();
        assertThat(alice.lock("{tenant}:early").acquire(SOON).token()).isGreaterThan(early);
    }

    @Slow
    @Promise
    default void abandonedWaitsLeaveNoSubscriptionsAndEveryNameStillWorks(Stage stage) throws Exception {
        LockClient bob = stage.client();
        List<LockHandle> held = stage.acquireMany(stage.client(), PORTABLE, 12);
        List<Worker<LockHandle>> interrupted = new ArrayList<>();
        List<CompletableFuture<LockHandle>> timedOut = new ArrayList<>();
        for (LockHandle each : held) {
            timedOut.add(bob.lock(each.name()).acquireAsync(MOMENT));
            interrupted.add(stage.inThread(() -> bob.lock(each.name()).acquire(LONG)));
        }
        for (CompletableFuture<LockHandle> wait : timedOut) {
            assertThat(failureOf(wait)).isInstanceOf(LockTimeoutException.class);
        }
        for (Worker<LockHandle> wait : interrupted) {
            wait.interrupt();
            assertThat(wait.failure()).isInstanceOf(InterruptedException.class);
        }

        eventually(() -> assertThat(stage.redis().channels()).isLessThanOrEqualTo(1));
        assertThat(stage.redis().keysWithoutExpiry()).isZero();

        handOver(held, waitForEach(bob, held));
        eventually(() -> assertThat(stage.redis().channels()).isLessThanOrEqualTo(1));
    }

    @Slow
    @Promise
    default void waitingForManyNamesTakesFewConnections(Stage stage) throws Exception {
        Wire wire = stage.wire();
        // More than the 250 subscriptions that a Redisson client has room for by default. Redlock's work is fivefold.
        int names = stage.deployment().layout() == Layout.FIVE_MASTER ? 100 : 300;
        List<LockHandle> held = stage.acquireMany(stage.connectedClient(stage.topology()), PORTABLE, names);

        List<CompletableFuture<LockHandle>> waits = waitForEach(stage.client(wire.topology()), held);
        until("every name is asked for", () -> wire.requestsAbout(Stage.MANY) >= held.size());
        handOver(held, waits);

        assertThat(wire.connections()).isBetween(1L, 30L);
    }

    @Slow
    @Promise
    default void manyWaitersCostLittleTrafficAndProcessorTime(Stage stage) throws Exception {
        stage.client().lock(NAME, PORTABLE).acquire(SOON);
        Wire wire = stage.wire();
        ThreadCensus census = new ThreadCensus();
        DistributedLock lock =
                census.start(() -> stage.client(wire.topology())).result().lock(NAME);
        List<Worker<LockHandle>> waiters = Stream.generate(() -> census.start(() -> lock.acquire(LONG)))
                .limit(50)
                .toList();
        stage.closeAfterwards(() -> waiters.forEach(Worker::interrupt));
        waiters.forEach(Worker::awaitParked);
        until("the wait has settled", () -> stage.redis().channels() > 0);
        long start = System.nanoTime();
        long requests = wire.requestsAbout(NAME);
        Duration processorTime = census.processorTime();

        letPass(Duration.ofSeconds(2));

        assertThat(wire.requestsAbout(NAME) - requests)
                .isLessThanOrEqualTo(10 * since(start).toSeconds());
        assertThat(census.processorTime().minus(processorTime))
                .isLessThan(since(start).dividedBy(8));
        assertThat(waiters).noneMatch(Worker::isDone);
    }

    private static List<CompletableFuture<LockHandle>> waitForEach(LockClient client, List<LockHandle> held) {
        return held.stream()
                .map(each -> client.lock(each.name()).acquireAsync(LONG))
                .toList();
    }

    private static void handOver(List<LockHandle> held, List<CompletableFuture<LockHandle>> waits)
            throws InterruptedException {
        List<CompletableFuture<Void>> releases =
                new ArrayList<>(held.stream().map(LockHandle::closeAsync).toList());
        for (int at = 0; at < held.size(); at++) {
            LockHandle next = resultOf(waits.get(at));
            assertThat(next.token()).isGreaterThan(held.get(at).token());
            releases.add(next.closeAsync());
        }
        for (CompletableFuture<Void> release : releases) {
            resultOf(release);
        }
    }
}
