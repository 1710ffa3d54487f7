package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.NON_REENTRANT;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.TestValues.SOON;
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
    default void namesUsedOnceLeaveOnlyABoundedSetOfExpiringKeys(RedisFixture fixture) throws Exception {
        LockClient alice = fixture.client();
        long early = alice.lock("{tenant}:early").withLock(SOON, LockHandle::token);
        // A backend may keep a key for each slot. One hash tag puts all names in one slot, so a hundred show any
        // growth.
        for (int number = 0; number < 100; number++) {
            alice.lock("{tenant}:" + number).acquire(SOON).close();
        }

        eventually(() -> assertThat(fixture.store().keyCount()).isLessThanOrEqualTo(5));
        assertThat(fixture.store().keysWithoutExpiry()).isZero();
        assertThat(alice.lock("{tenant}:early").acquire(SOON).token()).isGreaterThan(early);
    }

    @Slow
    @Promise
    default void abandonedWaitsLeaveNoSubscriptionsAndEveryNameStillWorks(RedisFixture fixture) throws Exception {
        LockClient bob = fixture.client();
        List<LockHandle> held = fixture.acquireMany(fixture.client(), NON_REENTRANT, 12);
        List<BackgroundCall<LockHandle>> interrupted = new ArrayList<>();
        List<CompletableFuture<LockHandle>> timedOut = new ArrayList<>();
        for (LockHandle each : held) {
            timedOut.add(bob.lock(each.name()).acquireAsync(SHORT_WAIT));
            interrupted.add(fixture.inThread(() -> bob.lock(each.name()).acquire(LONG)));
        }
        for (CompletableFuture<LockHandle> wait : timedOut) {
            assertThat(failureOf(wait)).isInstanceOf(LockTimeoutException.class);
        }
        for (BackgroundCall<LockHandle> wait : interrupted) {
            wait.interrupt();
            assertThat(wait.failure()).isInstanceOf(InterruptedException.class);
        }

        // On a cluster, one node has the client's subscription for its own shard beside that for the whole cluster.
        long most = fixture.deployment().layout() == Layout.CLUSTER ? 2 : 1;
        eventually(() -> assertThat(fixture.store().channels()).isLessThanOrEqualTo(most));
        assertThat(fixture.store().keysWithoutExpiry()).isZero();

        handOver(held, waitForEach(bob, held));
        eventually(() -> assertThat(fixture.store().channels()).isLessThanOrEqualTo(most));
    }

    @Slow
    @Promise
    default void waitingForManyNamesTakesFewConnections(RedisFixture fixture) throws Exception {
        ProxiedLink link = fixture.link();
        // More than the 250 subscriptions that a Redisson client has room for by default. Redlock's work is fivefold.
        int names = fixture.deployment().layout() == Layout.FIVE_MASTER ? 100 : 300;
        List<LockHandle> held = fixture.acquireMany(fixture.connectedClient(fixture.topology()), NON_REENTRANT, names);

        List<CompletableFuture<LockHandle>> waits = waitForEach(fixture.client(link.topology()), held);
        until("every name is asked for", () -> link.requestsAbout(Fixture.MANY) >= held.size());
        handOver(held, waits);

        assertThat(link.connections()).isBetween(1L, 30L);
    }

    @Slow
    @Promise
    default void manyWaitersCostLittleTrafficAndProcessorTime(RedisFixture fixture) throws Exception {
        fixture.client().lock(NAME, NON_REENTRANT).acquire(SOON);
        ProxiedLink link = fixture.link();
        ThreadTracker threads = new ThreadTracker();
        DistributedLock lock =
                threads.start(() -> fixture.client(link.topology())).result().lock(NAME);
        List<BackgroundCall<LockHandle>> waiters = Stream.generate(() -> threads.start(() -> lock.acquire(LONG)))
                .limit(50)
                .toList();
        fixture.closeAfterwards(() -> waiters.forEach(BackgroundCall::interrupt));
        waiters.forEach(BackgroundCall::awaitParked);
        until("the wait has settled", () -> fixture.store().channels() > 0);
        long start = System.nanoTime();
        long requests = link.requestsAbout(NAME);
        Duration processorTime = threads.processorTime();

        letPass(Duration.ofSeconds(2));

        assertThat(link.requestsAbout(NAME) - requests)
                .isLessThanOrEqualTo(10 * since(start).toSeconds());
        assertThat(threads.processorTime().minus(processorTime))
                .isLessThan(since(start).dividedBy(8));
        assertThat(waiters).noneMatch(BackgroundCall::isDone);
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
