package io.holdfast.testkit.conformance;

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
import static io.holdfast.testkit.conformance.Waits.atBestWithin;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.Topology;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** On a cluster each name has one master, and only that master's replica can acknowledge it. */
interface OnCluster {
    @Slow
    @Promise
    default void namesOnAllMastersAreRenewedAndPassedOnWithoutARedirect(Stage stage) throws Exception {
        Wire wire = stage.wire();
        List<LockHandle> held = stage.acquireMany(stage.connectedClient(wire.topology()), renewing(STURDY), 60);
        LockClient bob = stage.client(wire.topology());
        List<CompletableFuture<LockHandle>> waits = held.stream()
                .map(each -> bob.lock(each.name()).acquireAsync(LONG))
                .toList();

        throughout(STURDY.plus(MOMENT), () -> held.forEach(LockHandle::ensureHeld));
        assertThat(held).allMatch(each -> stage.redis().isLocked(each.name()));
        assertThat(held)
                .map(each -> stage.masterOf(each.name()))
                .containsAll(stage.deployment().masters());
        assertThat(waits).noneMatch(CompletableFuture::isDone);

        held.forEach(LockHandle::close);
        for (int at = 0; at < held.size(); at++) {
            assertThat(resultOf(waits.get(at)).token())
                    .isGreaterThan(held.get(at).token());
        }
        assertThat(wire.errors()).doesNotContain("MOVED", "CROSSSLOT");
    }

    @Slow
    @Promise
    default void everyArrangementOfBracesIsALockInTheSlotOfItsKey(Stage stage) throws Exception {
        LockClient alice = stage.client(stage.topology().withReplicaAcks(1));
        List<String> names = List.of("");

        for (int length = 1; length <= 4; length++) {
            names = names.stream()
                    .flatMap(name -> Stream.of(name + "{", name + "}", name + "a"))
                    .toList();
            for (String name : names) {
                LockHandle held = alice.lock(name, fixed(SOON)).acquire(SOON);
                held.extend(LONG);
                assertThat(stage.redis().ttl(name)).as(name).isGreaterThan(SOON);
                held.close();
                assertThat(stage.redis().isLocked(name)).as(name).isFalse();
            }
        }
    }

    @Slow
    @Promise
    default void releaseOnAnyMasterWakesAWaiterBeforeItWouldAskAgain(Stage stage) throws Exception {
        LockClient alice = stage.client();
        Wire wire = stage.wire();
        LockClient bob = stage.client(wire.topology());

        for (RedisServer master : stage.deployment().masters()) {
            atBestWithin(MOMENT, trial -> {
                String name = stage.nameOn(master, trial);
                LockHandle held = alice.lock(name, PORTABLE).acquire(SOON);
                CompletableFuture<LockHandle> waiting = bob.lock(name).acquireAsync(LONG);
                until("the waiter has asked", () -> wire.hasSubscribed() && wire.requestsAbout(name) > 0);
                wire.awaitSilenceAbout(name, MOMENT.dividedBy(2));
                long start = System.nanoTime();

                held.close();

                assertThat(resultOf(waiting).token()).isGreaterThan(held.token());
                return since(start);
            });
        }
    }

    @Promise
    default void oneReplicaBehindADeadSeedLeadsToEveryMaster(Stage stage) throws Exception {
        Route route = stage.wire().route();
        List<RedisServer> replicas = stage.deployment().replicas();
        Route dead = stage.wire().route();
        dead.cut();
        Topology seeds = Topology.cluster(
                dead.proxy(replicas.get(0)).uri(), route.proxy(replicas.get(1)).uri());
        LockClient alice = stage.client(seeds.withCommandTimeout(PROMPTLY));

        for (RedisServer master : stage.deployment().masters()) {
            String name = stage.nameOn(master, NAME);
            alice.lock(name).acquire(SOON);
            assertThat(stage.redis().isLockedOn(master, name)).isTrue();
        }
    }

    @Slowest
    @Promise
    default void onlyTheReplicaOfTheKeysMasterAcknowledges(Stage stage) throws Exception {
        stage.useOwnServers();
        Deployment cluster = stage.deployment();
        LockClient alice = stage.client(stage.topology().withReplicaAcks(1).withCommandTimeout(SHORT_TIMEOUT));

        for (RedisServer lagging : cluster.masters()) {
            RedisServer replica = stage.replicaOf(lagging);
            cluster.holdReplication(replica);
            for (RedisServer master : cluster.masters()) {
                String name = stage.nameOn(master, NAME);
                if (master.equals(lagging)) {
                    ReplicaAcks.assertRefused(stage, alice, name);
                } else {
                    ReplicaAcks.assertGranted(stage, alice, name);
                }
            }
            cluster.resumeReplication(replica);
        }
    }

    @Slowest
    @Promise
    default void deadReplicaStopsItsOwnShardOnlyAndOnlyWhereAcksAreRequired(Stage stage) throws Exception {
        stage.useOwnServers();
        List<RedisServer> masters = stage.deployment().masters();
        String bereft = stage.nameOn(masters.get(0), NAME);
        LockClient strict =
                stage.connectedClient(stage.topology().withReplicaAcks(1).withCommandTimeout(SHORT_TIMEOUT));
        LockClient lenient = stage.connectedClient(stage.topology());

        stage.replicaOf(masters.get(0)).kill();

        ReplicaAcks.assertRefused(stage, strict, bereft);
        // A client that looks for the closing brace from the start of the key takes this one for another shard's.
        ReplicaAcks.assertRefused(stage, strict, stage.nameOn(masters.get(0), number -> "}{" + number + "}"));
        ReplicaAcks.assertGranted(stage, strict, stage.nameOn(masters.get(1), NAME));
        lenient.lock(bereft).acquire(SOON).close();

        stage.deployment().awaitHealthy();
        ReplicaAcks.assertGranted(stage, strict, bereft);
    }
}
