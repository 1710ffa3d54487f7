package io.holdfast.testkit.internal.transport;

import static io.holdfast.spi.CallMode.MAY_BLOCK;
import static io.holdfast.spi.CallMode.NON_BLOCKING;
import static io.holdfast.testkit.internal.transport.CountingCaller.LONG;
import static io.holdfast.testkit.internal.transport.CountingCaller.SUBSCRIBED;
import static io.holdfast.testkit.internal.transport.CountingCaller.await;
import static io.holdfast.testkit.internal.transport.CountingCaller.failure;
import static io.holdfast.testkit.internal.transport.CountingCaller.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.LockClient;
import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.Topology;
import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Route;
import io.holdfast.testkit.SlotMigration;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What every {@link RedisNode} promises on a Redis Cluster. */
@Execution(ExecutionMode.CONCURRENT)
public abstract class ClusterContract {
    private static final Duration SHORT = Duration.ofSeconds(1);

    /** One for each of the three masters. */
    private static final List<String> KEYS = List.of("b", "c", "a");

    private static final Script COUNT_FIRST = Script.of("count-first", "return '' .. redis.call('INCR', KEYS[1])");
    private static final Script DELETE_THEN_READ =
            Script.of("delete", "redis.call('DEL', KEYS[1]) return '' .. redis.call('EXISTS', KEYS[1])");

    @AutoClose
    private final Deployment cluster = Deployment.start(Layout.CLUSTER);

    /** A node that connects by itself. The test closes it. */
    protected abstract RedisNode connect(Topology topology);

    protected abstract LockBackend backend(Topology topology);

    /** Runs the test on a node of the application's cluster client, checks that the client still works, and closes it. */
    protected abstract void withSuppliedClient(Topology topology, Consumer<RedisNode> test);

    @Test
    void followsASlotThroughItsMigrationAndRunsEachScriptOnce() {
        Route route = cluster.route();
        List<String> errors = new CopyOnWriteArrayList<>();
        route.onError(errors::add);
        try (CountingCaller caller = new CountingCaller(connect(route.topology()))) {
            assertThat(caller.count("a")).isEqualTo("a=1");
            SlotMigration migration = cluster.beginMigration("a");
            assertThat(caller.count("a")).isEqualTo("a=2");

            migration.move("a");
            migration.target().call("SCRIPT", "FLUSH");
            errors.clear();
            assertThat(reply(caller.send("a", 0, LONG, MAY_BLOCK)).text()).isEqualTo("a=3");
            assertThat(errors).contains("ASK", "NOSCRIPT").doesNotContain("MOVED");

            assertTurnedAway(() -> run(caller, COUNT_FIRST, SHORT, "a", "{a}absent"), "being moved");
            errors.clear();
            CompletableFuture<ScriptReply> stalled = run(caller, COUNT_FIRST, LONG, "a", "{a}absent");
            await().until(() -> errors.contains("TRYAGAIN"));
            migration.finish();
            assertThat(reply(stalled).text()).isEqualTo("4");

            await().untilAsserted(() -> {
                errors.clear();
                caller.count("a");
                assertThat(errors).isEmpty();
            });
        }
    }

    @Test
    void scriptThatAMigrationStopsHalfwayIsInDoubtAndClosingEndsAStalledOne() {
        ThreadLeaks.assertNoneAfter(() -> {
            Route route = cluster.route();
            List<String> errors = new CopyOnWriteArrayList<>();
            route.onError(errors::add);
            CompletableFuture<ScriptReply> stalled;
            try (CountingCaller caller = new CountingCaller(connect(route.topology()))) {
                caller.count("a");
                cluster.beginMigration("a");

                assertThat(failure(run(caller, DELETE_THEN_READ, LONG, "a")).kind())
                        .isEqualTo(NodeException.Kind.CONNECTION_LOST);

                stalled = run(caller, COUNT_FIRST, Duration.ofHours(1), "a", "{a}absent");
                await().until(() -> errors.contains("TRYAGAIN"));
            }
            assertThat(failure(stalled)).hasMessageContaining("closed");
        });
    }

    @Test
    void onlyTheReplicaOfTheMasterThatRanTheScriptAcknowledgesIt() {
        try (CountingCaller caller =
                new CountingCaller(connect(cluster.topology().withCommandTimeout(LONG)))) {
            KEYS.forEach(key -> assertThat(isAcknowledged(caller, key, LONG)).isTrue());
            SlotMigration migration = cluster.beginMigration("a");
            migration.move("a");
            RedisServer lagging = cluster.replicasOf(migration.target()).get(0);
            cluster.holdReplication(lagging);

            assertThat(isAcknowledged(caller, "c", LONG)).isTrue();
            assertThat(isAcknowledged(caller, "a", SHORT.multipliedBy(4))).isFalse();

            cluster.resumeReplication(lagging);
            migration.finish();
            assertThat(isAcknowledged(caller, "a", LONG)).isTrue();
        }
    }

    @Test
    void waitsOutASlotThatNobodyServes() {
        try (CountingCaller caller = new CountingCaller(connect(cluster.topology()))) {
            caller.count("a");
            RedisServer owner = cluster.masterOf("a");
            long slot = owner.callLong("CLUSTER", "KEYSLOT", "a");
            owner.call("CLUSTER", "DELSLOTS", slot);

            assertTurnedAway(() -> caller.send("a", 0, SHORT, NON_BLOCKING), "CLUSTERDOWN");

            CompletableFuture<ScriptReply> patient = caller.send("a");
            owner.call("CLUSTER", "ADDSLOTS", slot);
            assertThat(reply(patient).text()).isEqualTo("a=2");
        }
    }

    @Test
    void leavesAFrozenSeedForItsSuccessorAndHearsEveryMaster() {
        RedisServer frozen = cluster.masterOf("a");
        Topology oneSeed = Topology.cluster(frozen.uri());
        withSuppliedClient(oneSeed, supplied -> {
            try (CountingCaller own = new CountingCaller(connect(oneSeed));
                    CountingCaller other = new CountingCaller(supplied)) {
                List<CountingCaller> callers = List.of(own, other);
                callers.forEach(caller -> KEYS.forEach(
                        key -> assertThat(isAcknowledged(caller, key, LONG)).isTrue()));
                // This channel lies in the frozen master's slot, which is where Redisson subscribes.
                List<List<String>> heard =
                        callers.stream().map(caller -> caller.listen("{a}news")).toList();
                await().until(() -> heard.stream().allMatch(messages -> messages.contains(SUBSCRIBED)));

                frozen.freeze();
                assertThat(own.count("b")).isEqualTo("b=3");
                RedisServer successor = cluster.awaitPromotion(frozen);

                for (CountingCaller caller : callers) {
                    await().ignoreExceptions()
                            .until(() -> reply(caller.send("a", 0, SHORT, NON_BLOCKING))
                                    .text()
                                    .equals("a=" + successor.call("GET", "a")));
                }
                for (RedisServer master : cluster.masters()) {
                    await().until(() -> {
                        master.call("PUBLISH", "{a}news", master.uri());
                        return heard.stream().allMatch(messages -> messages.contains(master.uri()));
                    });
                }
            }
        });
    }

    @Test
    void anIdleListenerLeavesADeposedMaster() {
        try (CountingCaller caller = new CountingCaller(connect(cluster.topology()))) {
            caller.count("a");
            List<String> heard = caller.listen("news");
            await().until(() -> heard.contains(SUBSCRIBED));
            RedisServer deposed = cluster.servers().stream()
                    .filter(ClusterContract::hasListener)
                    .findAny()
                    .orElseThrow();

            cluster.manualFailover(deposed);

            await().until(() ->
                    !hasListener(deposed) && cluster.masters().stream().anyMatch(ClusterContract::hasListener));
        }
    }

    private static boolean hasListener(RedisServer server) {
        return !server.callList("PUBSUB", "CHANNELS", "news").isEmpty();
    }

    @Test
    void wrongKindOfTopologyIsNamed() {
        try (RedisServer standalone = RedisServer.start()) {
            assertThatExceptionOfType(LockUnavailableException.class)
                    .isThrownBy(() -> backend(Topology.cluster(standalone.uri())))
                    .withMessageContaining("Use Topology.single")
                    .matches(refusal -> refusal.reason() == Reason.MISCONFIGURED);
            assertThatExceptionOfType(LockUnavailableException.class)
                    .isThrownBy(() -> LockClient.create(
                            backend(Topology.single(cluster.masterOf("b").uri()))))
                    .withMessageContaining("Use Topology.cluster")
                    .matches(refusal -> refusal.reason() == Reason.MISCONFIGURED);
        }
    }

    /** On a machine that stalls, a short call can time out or give up its silent connection instead. That gives no verdict, so it is made again. */
    private static void assertTurnedAway(Supplier<CompletableFuture<ScriptReply>> call, String why) {
        NodeException verdict = await().until(() -> failure(call.get()), failure -> !failure.leavesDoubt());
        assertThat(verdict).hasMessageContaining(why).returns(NodeException.Kind.NOT_SENT, NodeException::kind);
    }

    private static boolean isAcknowledged(CountingCaller caller, String key, Duration timeout) {
        return reply(caller.send(key, 1, timeout, NON_BLOCKING)).acknowledged();
    }

    private static CompletableFuture<ScriptReply> run(
            CountingCaller caller, Script script, Duration timeout, String... keys) {
        List<byte[]> bytes = Stream.of(keys).map(key -> key.getBytes(UTF_8)).toList();
        long deadline = System.nanoTime() + timeout.toNanos();
        return caller.node().run(new ScriptCall(script, bytes, List.of(), 0, deadline, NON_BLOCKING));
    }
}
