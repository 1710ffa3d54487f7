package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertLost;
import static io.holdfast.testkit.conformance.Terms.BRIEF;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.PROMPTLY;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.fixed;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.LockMode;
import io.holdfast.LockUnavailableException;
import io.holdfast.LossCause;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;

/** What an operator can see and do: inspection, forced release and listeners. */
interface Oversight {
    @Promise
    default void inspectShowsTheHolderAndChangesNothing(Stage stage) throws Exception {
        LockClient operator = stage.connectedClient(stage.topology());
        assertThat(operator.inspect(NAME)).isEmpty();
        assertThat(stage.redis().isLocked(NAME)).isFalse();
        long start = System.nanoTime();
        LockHandle held = stage.client().lock(NAME, fixed(LONG)).acquire(SOON);
        letPass(MOMENT);

        LockInfo info = operator.inspect(NAME).orElseThrow();

        assertThat(info.name()).isEqualTo(NAME);
        assertThat(info.token()).isEqualTo(held.token());
        assertThat(info.holder()).startsWith(ProcessHandle.current().pid() + "@");
        assertThat(info.age()).isBetween(MOMENT.dividedBy(2), since(start).plus(MOMENT));
        assertThat(info.remaining()).isBetween(SOON, LONG.minus(MOMENT.dividedBy(2)));
        assertThat(info.waiters()).isZero();
        held.close();
        assertThat(operator.inspect(NAME)).isEmpty();
    }

    @Promise
    default void inspectShowsAHolderOfAnotherLibrary(Stage stage) {
        stage.redis().plantForeignHolder(NAME);

        assertThat(stage.client().inspect(NAME))
                .contains(new LockInfo(
                        NAME,
                        0,
                        ServerView.FOREIGN_HOLDER,
                        Duration.ZERO,
                        ChronoUnit.FOREVER.getDuration(),
                        0,
                        LockMode.EXCLUSIVE,
                        1));
    }

    @Promise
    default void inspectFollowsTheLockFromThreadToThread(Stage stage) throws Exception {
        LockClient alice = stage.client();
        DistributedLock lock = alice.lock(NAME, PORTABLE);
        CompletableFuture<LockHandle> first = lock.acquireAsync(SOON);
        CompletableFuture<LockHandle> second = lock.acquireAsync(SOON);

        resultOf(first.thenCompose(LockHandle::closeAsync));

        long token = resultOf(second).token();
        long start = System.nanoTime();
        eventually(() -> assertThat(alice.inspect(NAME)).map(LockInfo::token).contains(token));
        assertThat(since(start)).as("sooner than a renewal would tell Redis").isLessThan(PROMPTLY);
    }

    @Promise
    default void forceReleaseFreesOnlyTheTokenThatItNames(Stage stage) throws Exception {
        LockClient operator = stage.client();
        LockHandle stuck = stage.client().lock(NAME, PORTABLE).acquire(SOON);

        assertThat(operator.forceRelease(NAME, stuck.token() - 1)).isFalse();
        assertThat(operator.forceRelease("another", stuck.token())).isFalse();
        assertThat(stage.redis().isLocked(NAME)).isTrue();

        CompletableFuture<LockHandle> waiting = stage.waiterOn(stage.wire(), NAME);
        assertThat(operator.forceRelease(NAME, stuck.token())).isTrue();

        assertThat(resultOf(waiting).token()).isGreaterThan(stuck.token());
        assertThat(operator.forceRelease(NAME, stuck.token())).isFalse();
        assertLost(LossCause.REMOVED, stuck::close);
        assertThat(operator.inspect(NAME))
                .map(LockInfo::token)
                .contains(resultOf(waiting).token());
    }

    @Promise
    default void listenersHearEachEventOnceAndInOrder(Stage stage) throws Exception {
        Events events = new Events();
        LockListener failing = new LockListener() {
            @Override
            public void onAcquired(String name, long token, Duration waited) {
                throw new IllegalStateException("A listener that fails on purpose.");
            }
        };
        Wire wire = stage.wire();
        LockClient alice = stage.client(
                wire.topology(), builder -> builder.listener(failing).listener(events));
        stage.redis().plantForeignHolder("busy");

        LockHandle held = alice.lock(NAME).acquire(SOON);
        alice.lock(NAME).acquire(SOON).close();
        held.close();
        assertThat(alice.lock("busy").tryAcquire(MOMENT)).isEmpty();
        LockHandle lapsed = alice.lock("lapsed", fixed(BRIEF)).acquire(SOON);
        events.await("lost lapsed " + lapsed.token() + " LEASE_EXPIRED");
        stage.redis().overwriteWithString("spoiled", "not a lock");
        assertThatThrownBy(alice.lock("spoiled")::tryAcquire).isInstanceOf(LockUnavailableException.class);

        events.await("unavailable spoiled");
        assertThat(events.lines())
                .containsExactly(
                        "acquired " + NAME + " " + held.token(),
                        "released " + NAME + " " + held.token(),
                        "timeout busy",
                        "acquired lapsed " + lapsed.token(),
                        "lost lapsed " + lapsed.token() + " LEASE_EXPIRED",
                        "unavailable spoiled");
    }

    @Promise
    default void listenerThatBlocksHoldsUpNoLockAndLaterHearsTheTimes(Stage stage) throws Exception {
        CompletableFuture<Boolean> unblocked = new CompletableFuture<>();
        CompletableFuture<Duration> waitedFor = new CompletableFuture<>();
        CompletableFuture<Duration> heldFor = new CompletableFuture<>();
        stage.closeAfterwards(() -> unblocked.complete(true));
        LockClient alice = stage.client(builder -> builder.listener(new LockListener() {
            @Override
            public void onAcquired(String name, long token, Duration waited) {
                unblocked.join();
                waitedFor.complete(waited);
            }

            @Override
            public void onReleased(String name, long token, Duration held) {
                heldFor.complete(held);
            }
        }));
        stage.redis().plantForeignHolder(NAME);
        long start = System.nanoTime();

        CompletableFuture<LockHandle> waiting = alice.lock(NAME).acquireAsync(SOON);
        letPass(MOMENT);
        stage.redis().delete(NAME);
        LockHandle held = resultOf(waiting);
        letPass(MOMENT);
        held.close();

        stage.redis().awaitFree(NAME);
        assertThat(heldFor).as("events arrive one at a time").isNotDone();
        unblocked.complete(true);
        assertThat(resultOf(waitedFor)).isBetween(MOMENT, since(start));
        assertThat(resultOf(heldFor)).isBetween(MOMENT, since(start));
    }
}
