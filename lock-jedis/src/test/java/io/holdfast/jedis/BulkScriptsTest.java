package io.holdfast.jedis;

import static io.holdfast.spi.CallMode.NON_BLOCKING;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.Topology;
import io.holdfast.internal.Backends;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.Slots;
import io.holdfast.internal.util.WriteCoalescing;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several locks in one script. Calls that are made in one {@link WriteCoalescing} scope share a batch. */
class BulkScriptsTest {
    private static final int NAMES = 40;
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration GRACE = Duration.ofMillis(500);

    @AutoClose
    private final RedisServer server = RedisServer.start();

    private final List<AutoCloseable> opened = new ArrayList<>();

    @AfterEach
    void closeOpened() throws Exception {
        for (int at = opened.size() - 1; at >= 0; at--) {
            opened.get(at).close();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void locksThatShareAScriptAreStoredAsAnyOthers(boolean redlock) throws Exception {
        Topology topology = topology(redlock);
        LockClient alice = busy(topology);
        LockClient bob = connect(topology);

        List<LockHandle> held = joinAll(acquireAll(alice, index -> "job" + index));

        for (LockHandle each : held) {
            assertThat(bob.lock(each.name()).tryAcquire()).isEmpty();
            assertThat(bob.inspect(each.name()).orElseThrow().token()).isEqualTo(each.token());
            assertThat(bob.inspect(each.name()).orElseThrow().age()).isLessThan(PATIENCE);
            assertThat(server.callLong("PTTL", "lock:" + each.name())).isBetween(1L, 30_000L);
        }
        joinAll(closeAll(held));
        for (LockHandle each : held) {
            try (LockHandle next = bob.lock(each.name()).acquire(PATIENCE)) {
                assertThat(next.token()).as("past the spare tokens").isGreaterThan(each.token() + 16);
            }
        }
    }

    @Test
    void tokensRiseFromACounterThatIsAheadOfTheClock() throws Exception {
        LockClient alice = busy(Topology.single(server.uri()));
        long ahead = 8_000_000_000_000_000L;
        server.call("SET", counterOf("{a}0"), ahead);

        List<LockHandle> held = joinAll(acquireAll(alice, index -> "{a}" + index));

        assertThat(held.stream().map(LockHandle::token).sorted())
                .containsExactlyElementsOf(IntStream.range(0, NAMES)
                        .mapToObj(index -> ahead + 1 + 17L * index)
                        .toList());
        assertThat(server.call("GET", counterOf("{a}0"))).isEqualTo(Long.toString(ahead + 17L * NAMES));
        joinAll(closeAll(held));
    }

    @Test
    void aHeldLockIsWaitedForAndAnAwaitedOneIsHandedOver() throws Exception {
        LockClient bob = connect(Topology.single(server.uri()));
        LockHandle first = bob.lock("job5").acquireAsync(PATIENCE).join();
        LockClient alice = busy(Topology.single(server.uri()));

        List<CompletableFuture<LockHandle>> calls = acquireAll(alice, index -> "job" + index);
        await().atMost(PATIENCE).until(() -> bob.inspect("job5").orElseThrow().waiters() == 1);
        assertThat(calls.get(5)).isNotDone();
        first.close();
        List<LockHandle> held = joinAll(calls);

        CompletableFuture<LockHandle> waiting = bob.lock("job7").acquireAsync(PATIENCE);
        await().atMost(PATIENCE).until(() -> bob.inspect("job7").orElseThrow().waiters() == 1);
        joinAll(closeAll(held));
        assertThat(server.callLong("EXISTS", "lock:job7"))
                .as("it has been offered at once")
                .isOne();
        waiting.join().close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lock of another type", "counter of another type", "key that is forbidden"})
    void oneBadKeySpoilsNoOther(String fault) throws Exception {
        server.call("ACL", "SETUSER", "locks", "on", ">secret", "+@all", "allchannels", "~lock:[^b]*");
        LockClient alice = busy(Topology.single(server.uri("locks", "secret")));
        String bad = fault.endsWith("forbidden") ? "bad" : "odd";
        if (fault.startsWith("lock")) {
            server.call("SET", "lock:" + bad, "text");
        } else if (fault.startsWith("counter")) {
            server.call("HSET", counterOf(bad), "a", "b");
        }

        List<CompletableFuture<LockHandle>> calls =
                new ArrayList<>(acquireAll(alice, index -> index == 5 ? bad : "job" + index));

        assertThatThrownBy(calls.remove(5)::join).hasMessageContaining(bad);
        joinAll(closeAll(joinAll(calls)));
        assertThat(server.callList("KEYS", "lock:job*")).isEmpty();
    }

    @Test
    void onlyTheLocksThatAreGoneAreReportedLost() throws Exception {
        LockClient alice = busy(Topology.single(server.uri()));
        List<LockHandle> held = joinAll(acquireAll(alice, index -> "job" + index));
        server.call("DEL", "lock:job3");
        server.call("SET", "lock:job9", "text");

        List<CompletableFuture<Void>> closes = new ArrayList<>(closeAll(held));

        assertThatThrownBy(closes.remove(9)::join).hasCauseInstanceOf(LockLostException.class);
        assertThatThrownBy(closes.remove(3)::join).hasCauseInstanceOf(LockLostException.class);
        joinAll(closes);
        assertThat(server.callList("KEYS", "lock:job*")).hasToString("[lock:job9]");
    }

    @Test
    void locksWithDifferentLeasesKeepTheirOwn() throws Exception {
        LockClient alice = busy(Topology.single(server.uri()));
        server.call("SCRIPT", "FLUSH");

        List<LockHandle> held = joinAll(together(
                index -> alice.lock("job" + index, hours(1 + index % 2)).acquireAsync(PATIENCE)));

        for (int index = 0; index < NAMES; index++) {
            assertThat(server.callLong("TTL", "lock:job" + index) / 3600.0).isBetween(0.9 + index % 2, 1.0 + index % 2);
        }
        joinAll(closeAll(held));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aScriptForSeveralLocksGrantsNoneThatIsHeldAwaitedOrReleased(boolean redlock) {
        List<ScriptCall> requests = recordRequests(redlock);
        server.call("HSET", requests.get(0).keys().get(0), "rival", "1");
        List<byte[]> awaited = requests.get(1).keys();
        server.call("ZADD", awaited.get(2), 0, "rival");
        server.call("HSET", awaited.get(3), "rival", "x wake 9000000000000000 1 0 1@host");
        server.call("SET", requests.get(2).keys().get(5), "");

        List<String> answers = sendAgain(requests);

        assertThat(answers.subList(0, 3)).allMatch(answer -> answer.startsWith("busy "));
        assertThat(answers.subList(3, answers.size())).isNotEmpty().allMatch(answer -> answer.startsWith("granted "));
    }

    @Test
    void aYoungMasterVotesForNoneOfSeveralLocks() {
        List<ScriptCall> requests = recordRequests(true);
        server.call("SET", requests.get(0).keys().get(6), "in-use");

        assertThat(sendAgain(requests)).isNotEmpty().allMatch(answer -> answer.startsWith("young "));
    }

    @Test
    void noLocksShareAScriptWhereRedisMayEvict() {
        server.call("CONFIG", "SET", "maxmemory", "1gb");
        server.call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
        Topology topology = Topology.single(server.uri()).withRecoveryGrace(GRACE);
        RedisNode node = JedisNodes.of(topology).get(0);
        Proxy proxy = new Proxy(node, node);

        try (LockClient alice = LockClient.create(Backends.on(List.of(proxy), topology.options()))) {
            for (int round = 0; round < 30; round++) {
                joinAll(closeAll(joinAll(acquireAll(alice, index -> "job" + index))));
            }
        }

        assertThat(proxy.bulkCalls).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noLocksShareAScriptBehindAProxyThatShards(boolean shards) throws Exception {
        Topology topology = Topology.single(server.uri()).withRecoveryGrace(GRACE);
        Proxy proxy = new Proxy(
                JedisNodes.of(topology).get(0),
                JedisNodes.of(Topology.single((shards ? another() : server).uri()))
                        .get(0));
        LockClient alice = LockClient.create(Backends.on(List.of(proxy), topology.options()));
        opened.add(alice);

        while (proxy.checks.get() == 0) {
            alice.lock("{}").acquire(PATIENCE).close();
        }
        for (int round = 0; round < 200; round++) {
            alice.lock("{}").acquire(PATIENCE).close();
        }

        assertThat(proxy.bulkCalls.isEmpty()).isEqualTo(shards);
    }

    /** Sends each script to the server of its first key. The lock and the epoch of the test lie on the first. */
    private static final class Proxy implements RedisNode {
        private final RedisNode first;
        private final RedisNode second;
        private final AtomicInteger checks = new AtomicInteger();
        private final Queue<ScriptCall> bulkCalls = new ConcurrentLinkedQueue<>();

        Proxy(RedisNode first, RedisNode second) {
            this.first = first;
            this.second = second;
        }

        @Override
        public CompletableFuture<ScriptReply> run(ScriptCall call) {
            int slot = call.keys().isEmpty() ? 0 : Slots.of(call.keys().get(0));
            boolean onFirst = slot < 12_000 || slot == Slots.of("lock:{}".getBytes(ISO_8859_1));
            if (call.bulk() != null) {
                bulkCalls.add(call);
            }
            boolean endsCheck =
                    call.script().name().equals("shards") && call.keys().size() > 1;
            return (onFirst ? first : second)
                    .run(call)
                    .whenComplete((reply, failure) -> checks.addAndGet(endsCheck ? 1 : 0));
        }

        @Override
        public String address() {
            return "the proxy";
        }

        @Override
        public void subscribe(String channel, Subscriber subscriber) {}

        @Override
        public void close() {
            first.close();
            second.close();
        }
    }

    /** Requests for different locks that may share a script, as a client that has since left sent them to the server. */
    private List<ScriptCall> recordRequests(boolean redlock) {
        Topology topology = topology(redlock).withRecoveryGrace(GRACE);
        List<RedisNode> nodes = new ArrayList<>(JedisNodes.of(topology));
        Proxy proxy = new Proxy(nodes.get(0), nodes.get(0));
        nodes.set(0, proxy);
        try (LockClient client = LockClient.create(Backends.on(nodes, topology.options()))) {
            AtomicInteger names = new AtomicInteger();
            await().atMost(PATIENCE).pollInterval(Duration.ofMillis(1)).until(() -> {
                joinAll(closeAll(joinAll(acquireAll(client, index -> "job" + names.incrementAndGet()))));
                return proxy.bulkCalls.size() >= 4 * NAMES;
            });
        }
        List<ScriptCall> requests = proxy.bulkCalls.stream()
                .filter(call -> !call.script().name().equals("release"))
                .limit(NAMES)
                .toList();
        // A client need not wait for a minority of the masters, and may have left tombstones there.
        requests.forEach(
                call -> server.call("DEL", call.keys().get(0), call.keys().get(5)));
        return requests;
    }

    private List<String> sendAgain(List<ScriptCall> requests) {
        try (RedisNode node = JedisNodes.of(Topology.single(server.uri())).get(0)) {
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            return joinAll(WriteCoalescing.during(() -> requests.stream()
                    .map(call -> new ScriptCall(call.script(), call.keys(), call.args(), 0, deadline, NON_BLOCKING)
                            .followedBy(call.readBack())
                            .inBulk(call.bulk()))
                    .map(call -> node.run(call).thenApply(ScriptReply::text))
                    .toList()));
        }
    }

    private Topology topology(boolean redlock) {
        return redlock
                ? Topology.redlock(server.uri(), another().uri(), another().uri())
                : Topology.single(server.uri());
    }

    /** A client that has been seen to take and release many locks with few scripts. */
    private LockClient busy(Topology topology) {
        LockClient client = connect(topology);
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .until(() -> {
                    long before = server.commandCalls().getOrDefault("evalsha", 0L);
                    joinAll(closeAll(joinAll(acquireAll(client, index -> "warm" + index))));
                    return server.commandCalls().get("evalsha") - before < NAMES / 2;
                });
        return client;
    }

    private LockClient connect(Topology topology) {
        LockClient client = LockClient.create(JedisBackend.connect(topology.withRecoveryGrace(GRACE)));
        opened.add(client);
        return client;
    }

    private RedisServer another() {
        RedisServer other = RedisServer.start();
        opened.add(other);
        return other;
    }

    private static LockOptions hours(int hours) {
        return LockOptions.defaults().withLease(Lease.fixed(Duration.ofHours(hours)));
    }

    private static byte[] counterOf(String name) {
        byte[] tag = Slots.tag(Slots.of(("lock:" + name).getBytes(ISO_8859_1)));
        return ("lock:\u00ff{" + new String(tag, ISO_8859_1) + "}t").getBytes(ISO_8859_1);
    }

    private static List<CompletableFuture<LockHandle>> acquireAll(LockClient client, IntFunction<String> name) {
        return together(index -> client.lock(name.apply(index)).acquireAsync(PATIENCE));
    }

    private static List<CompletableFuture<Void>> closeAll(List<LockHandle> held) {
        return WriteCoalescing.during(
                () -> held.stream().map(LockHandle::closeAsync).toList());
    }

    private static <T> List<T> together(IntFunction<T> call) {
        return WriteCoalescing.during(
                () -> IntStream.range(0, NAMES).mapToObj(call).toList());
    }

    private static <T> List<T> joinAll(List<CompletableFuture<T>> futures) {
        return futures.stream().map(CompletableFuture::join).toList();
    }
}
