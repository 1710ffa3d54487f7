package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.LONG;
import static io.holdfast.testkit.conformance.TestValues.NAME;
import static io.holdfast.testkit.conformance.TestValues.SHORT_WAIT;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.since;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.internal.node.Slots;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.SlotMigration;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;

/** Add this to a {@link ClusterConformance} test if, from Redis 7 on, the message of a hand-over stays within the lock's shard. */
public interface ClaimsShardChannels {

    @Slowest
    @Promise
    default void handOverStaysWithinItsShardAlsoAfterABreakOrAMoveOfSlots(RedisFixture fixture) throws Exception {
        fixture.useOwnServers();
        Deployment cluster = fixture.deployment();
        assumeTrue(
                cluster.masters().get(0).callList("COMMAND", "INFO", "spublish").get(0) != null);
        LockClient alice = fixture.client();
        LockClient bob = fixture.client();
        assertHandOversStayWithinShards(fixture, alice, bob);

        cluster.masters().forEach(master -> master.call("CLIENT", "KILL", "TYPE", "pubsub"));
        assertHandOversStayWithinShards(fixture, alice, bob);

        // A client listens in the first slot of the ranking that a master owns.
        SlotMigration move =
                cluster.beginMigration("{" + new String(Slots.tag(Slots.ranked(0)), StandardCharsets.US_ASCII) + "}");
        move.moveAll();
        move.finish();
        assertHandOversStayWithinShards(fixture, alice, bob);
        until(
                "the waiting client listens once on each master, and once to the whole cluster",
                () -> subscribers(cluster) == cluster.masters().size() + 1);

        cluster.masters().forEach(each -> each.call("ACL", "SETUSER", "default", "-spublish"));
        RedisServer first = cluster.masters().get(0);
        until("a prompt hand-over through the whole cluster", () -> {
            long broadcasts = sent(first, "publish");
            return handsOverPromptly(alice, bob, fixture.nameOn(first, NAME)) && sent(first, "publish") > broadcasts;
        });
    }

    /** The first hand-overs on a master come before the client listens there, and go to all nodes. */
    private static void assertHandOversStayWithinShards(RedisFixture fixture, LockClient alice, LockClient bob) {
        for (RedisServer master : fixture.deployment().masters()) {
            String name = fixture.nameOn(master, NAME);
            until("a prompt hand-over within the shard of " + master, () -> {
                long broadcasts = sent(master, "publish");
                long withinShard = sent(master, "publishshard");
                return handsOverPromptly(alice, bob, name)
                        && sent(master, "publish") == broadcasts
                        && sent(master, "publishshard") == withinShard + 1;
            });
        }
    }

    private static boolean handsOverPromptly(LockClient alice, LockClient bob, String name)
            throws InterruptedException {
        LockHandle held = resultOf(alice.lock(name).acquireAsync(LONG));
        CompletableFuture<LockHandle> waiting = bob.lock(name).acquireAsync(LONG);
        until("the waiter has a place", () -> alice.inspect(name).orElseThrow().waiters() == 1);
        long start = System.nanoTime();
        held.close();
        resultOf(waiting).close();
        return since(start).compareTo(SHORT_WAIT) < 0;
    }

    private static long subscribers(Deployment cluster) {
        return cluster.masters().stream()
                .flatMap(master -> String.valueOf(master.call("CLIENT", "LIST", "TYPE", "pubsub"))
                        .lines())
                .count();
    }

    /** How many messages of this type the node has sent over the cluster's bus. */
    private static long sent(RedisServer node, String type) {
        String label = "cluster_stats_messages_" + type + "_sent:";
        return String.valueOf(node.call("CLUSTER", "INFO"))
                .lines()
                .filter(line -> line.startsWith(label))
                .mapToLong(line -> Long.parseLong(line.substring(label.length())))
                .sum();
    }
}
