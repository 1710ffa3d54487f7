package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertOutage;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.PROMPTLY;
import static io.holdfast.testkit.conformance.Terms.SHORT_TIMEOUT;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.STURDY;
import static io.holdfast.testkit.conformance.Terms.fixed;
import static io.holdfast.testkit.conformance.Terms.renewing;
import static io.holdfast.testkit.conformance.Waits.eventually;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Faults;
import io.holdfast.testkit.SlotMigration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** A lock keeps its promises while its slot moves to another master, and the client follows MOVED and ASK. */
interface OnMovingSlots {
    @Slowest
    @Promise
    default void requestsThatArriveAfterTheSlotHasMovedFollowIt(Stage stage) throws Exception {
        stage.useOwnServers();
        Wire wire = stage.wire();
        DistributedLock lock = stage.connectedClient(wire.topology()).lock(NAME, PORTABLE);
        long before = lock.withLock(SOON, LockHandle::token);

        Tripwire acquire = wire.trap(Faults::holdRequest, NAME);
        Worker<Optional<LockHandle>> trying = stage.inThread(lock::tryAcquire);
        acquire.awaitSprung();
        stage.beginMigration(NAME).finish();
        acquire.open();
        LockHandle held = trying.result().orElseThrow();
        assertThat(wire.errors()).contains("MOVED");
        assertThat(held.token()).isGreaterThan(before);
        assertThat(stage.redis().isLocked(NAME)).isTrue();

        Tripwire release = wire.trap(Faults::holdRequest, NAME);
        Worker<Boolean> closing = stage.closeInThread(held);
        release.awaitSprung();
        stage.beginMigration(NAME).finish();
        assertThat(stage.client().lock(NAME).tryAcquire()).isEmpty();
        release.open();
        closing.result();
        assertThat(stage.redis().isLocked(NAME)).isFalse();

        eventually(() -> {
            int redirects = Collections.frequency(wire.errors(), "MOVED");
            lock.acquire(SOON).close();
            assertThat(Collections.frequency(wire.errors(), "MOVED"))
                    .as("redirects so far")
                    .isEqualTo(redirects);
        });
    }

    @Slowest
    @Promise
    default void holdersStayRenewedInAHalfMovedSlotAndItsWaiterIsServed(Stage stage) throws Exception {
        stage.useOwnServers();
        String moved = "{order}:moved";
        String left = "{order}:left";
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.topology());
        List<LockHandle> held = List.of(
                alice.lock(moved, renewing(STURDY)).acquire(SOON),
                alice.lock(left, renewing(STURDY)).acquire(SOON));
        CompletableFuture<LockHandle> waiting = stage.waiterOn(stage.wire(), moved);

        SlotMigration migration = stage.beginMigration(moved);
        migration.move(stage.prefix() + moved);

        throughout(STURDY.plus(MOMENT), () -> held.forEach(LockHandle::ensureHeld));
        assertThat(wire.errors()).contains("ASK");
        assertThat(stage.redis().isStoredOn(migration.target(), moved)).isTrue();
        assertThat(stage.redis().isStoredOn(migration.source(), left)).isTrue();
        assertThat(waiting).isNotDone();

        migration.finish();
        throughout(MOMENT, () -> assertThat(waiting).isNotDone());
        held.forEach(LockHandle::close);
        assertThat(resultOf(waiting).token()).isGreaterThan(held.get(0).token());
        stage.redis().awaitFree(left);
    }

    @Slowest
    @Promise
    default void stalledMigrationIsNeverTakenForContentionAndLeavesNoOrphan(Stage stage) throws Exception {
        stage.useOwnServers();
        String taken = "{order}:taken";
        String free = "{order}:free";
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.impatient());
        LockHandle held = alice.lock(taken, PORTABLE).acquire(SOON);
        LockClient bob = stage.connectedClient(wire.impatient());

        // The slot's token counter stays behind, so no request that needs it finds all its keys on one node.
        SlotMigration migration = stage.beginMigration(taken);
        migration.move(stage.prefix() + taken);

        long start = System.nanoTime();
        Worker<Optional<LockHandle>> trying = stage.inThread(bob.lock(free, PORTABLE)::tryAcquire);
        CompletableFuture<LockHandle> waiting = bob.lock(taken).acquireAsync(LONG);
        held.close();
        assertOutage(trying.failure());
        assertThat(since(start)).isLessThan(PROMPTLY);
        assertThat(wire.errors()).contains("TRYAGAIN");

        migration.finish();
        assertThat(resultOf(waiting).token()).isGreaterThan(held.token());
        stage.redis().awaitFree(free);
        assertThat(alice.lock(free).acquire(SOON).isHeld()).isTrue();
    }

    @Slowest
    @Promise
    default void contendersNeverOverlapWhileTheirSlotGoesRoundTheCluster(Stage stage) throws Exception {
        stage.useOwnServers();
        Wire wire = stage.wire();
        Section section = new Section();
        AtomicBoolean moving = new AtomicBoolean(true);
        List<Worker<Boolean>> contenders = new ArrayList<>();
        for (int client = 0; client < 3; client++) {
            DistributedLock lock = stage.client(wire.topology()).lock(NAME, renewing(LONG));
            for (int thread = 0; thread < 2; thread++) {
                contenders.add(stage.inThread(() -> {
                    while (moving.get()) {
                        section.visit(lock);
                        // Leaves the processor to the tests that run beside this one.
                        letPass(MOMENT.dividedBy(10));
                    }
                    return true;
                }));
            }
        }

        for (int move = 0; move < stage.deployment().masters().size(); move++) {
            awaitMoreVisits(section, contenders);
            SlotMigration migration = stage.beginMigration(NAME);
            migration.move(stage.prefix() + NAME);
            letPass(MOMENT);
            migration.moveAll();
            letPass(MOMENT);
            migration.finish();
        }
        awaitMoreVisits(section, contenders);
        moving.set(false);

        for (Worker<Boolean> contender : contenders) {
            contender.result();
        }
        section.assertOrderly();
        assertThat(wire.errors()).containsAnyOf("ASK", "TRYAGAIN");
        stage.redis().awaitFree(NAME);
    }

    @Slowest
    @Promise
    default void acksComeFromTheReplicaOfTheMasterThatTheKeyHasMovedTo(Stage stage) throws Exception {
        stage.useOwnServers();
        Deployment cluster = stage.deployment();
        LockClient alice = stage.client(stage.topology().withReplicaAcks(1).withCommandTimeout(SHORT_TIMEOUT));
        LockHandle held = alice.lock(NAME, fixed(LONG)).acquire(SOON);
        SlotMigration migration = stage.beginMigration(NAME);
        migration.moveAll();

        cluster.holdReplication(stage.replicaOf(migration.target()));
        assertOutage(catchThrowable(() -> held.extend(LONG.multipliedBy(2))));
        assertThat(held.remaining()).isPositive().isLessThan(LONG);

        // Valkey gives a slot to no master whose replica does not confirm that.
        cluster.resumeReplication(stage.replicaOf(migration.target()));
        migration.finish();
        cluster.holdReplication(stage.replicaOf(migration.target()));
        assertOutage(catchThrowable(() -> held.extend(LONG.multipliedBy(2))));

        cluster.resumeReplication(stage.replicaOf(migration.target()));
        cluster.holdReplication(stage.replicaOf(migration.source()));
        eventually(() -> assertThat(catchThrowable(() -> held.extend(LONG.multipliedBy(2))))
                .isNull());
        assertThat(held.remaining()).isGreaterThan(LONG);
    }

    /** A contender that has failed ends the wait, so that its failure is the one reported. */
    private static void awaitMoreVisits(Section section, List<Worker<Boolean>> contenders) {
        int enough = section.visits() + 2 * contenders.size();
        until(
                "the lock changes hands",
                () -> section.visits() >= enough || contenders.stream().anyMatch(Worker::isDone));
    }
}
