package io.holdfast.cli;

import static io.holdfast.cli.Operator.PATIENCE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.holdfast.Lease;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockOptions;
import io.holdfast.LockPath;
import io.holdfast.Topology;
import io.holdfast.cli.Operator.Result;
import io.holdfast.internal.node.Slots;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.testkit.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

@Execution(ExecutionMode.CONCURRENT)
class LocksAndReleaseTest {
    private static RedisServer redis;

    private final String prefix = UUID.randomUUID() + ":";
    private final Operator operator = Operator.at(redis.uri(), "--prefix", prefix);
    private final LockClient locks = Operator.client(withoutRecovery(), prefix);

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    @AfterEach
    void closeClient() {
        locks.close();
    }

    @Test
    void aLockIsListedWithItsHolderAndWaitersAndGoesToTheNextOnRelease() throws Exception {
        long token = locks.lock("invoice:42").acquire(PATIENCE).token();
        try (LockClient rival = Operator.client(withoutRecovery(), prefix)) {
            CompletableFuture<LockHandle> waiter = rival.lock("invoice:42").acquireAsync(Duration.ofMinutes(5));
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    operator.run("locks").expect(0).rows())
                            .singleElement()
                            .satisfies(row -> assertThat(row.subList(0, 8))
                                    .startsWith("invoice:42", "exclusive", "" + token)
                                    .endsWith("1")));

            LockInfo before = locks.inspect("invoice:42").orElseThrow();
            JsonNode listing = operator.run("locks", "--json").expect(0).json();
            JsonNode holder = listing.at("/locks/0/holders/0");
            assertThat(listing.get("format").asInt()).isEqualTo(1);
            assertThat(holder.get("token").asLong()).isEqualTo(token);
            assertThat(holder.get("pid") + "@" + holder.get("host").asText()).isEqualTo(before.holder());
            assertThat(holder.get("ageMillis").asLong())
                    .isBetween(
                            before.age().toMillis(),
                            locks.inspect("invoice:42").orElseThrow().age().toMillis());
            assertThat(holder.get("remainingMillis").asLong()).isBetween(1_000L, 60_000L);

            assertThat(operator.release("invoice:42", token - 1).expect(1).out())
                    .contains("Nothing was released", "with token " + token);
            assertThat(waiter).isNotDone();
            assertThat(operator.release("invoice:42", token).expect(0).out())
                    .contains("Released 'invoice:42'", before.holder(), "may still be running");

            long next = waiter.get().token();
            JsonNode again =
                    operator.release("invoice:42", token, "--json").expect(1).json();
            assertThat(again.get("outcome").asText()).isEqualTo("other-holder");
            assertThat(again.get("holderToken").asLong()).isEqualTo(next);
            assertThat(locks.inspect("invoice:42")).map(LockInfo::token).contains(next);
        }
    }

    @Test
    void aHoldThatHasLastedShowsItsThreadAndTraceAsHarmlessText() throws Exception {
        String thread = "check out\n\033[2J";
        try (LockClient traced = LockClient.builder(JedisBackend.connect(withoutRecovery()))
                .keyPrefix(prefix)
                .closeGrace(Duration.ZERO)
                .traceIds(() -> "4bf92f35")
                .build()) {
            LockHandle held = CompletableFuture.supplyAsync(
                            () -> traced.lock("order").acquireAsync(PATIENCE).join(),
                            task -> new Thread(task, thread).start())
                    .get();

            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    operator.run("locks").expect(0).rows().get(0))
                            .hasSize(10)
                            .endsWith("check\\x20out\\n\\x1b[2J", "4bf92f35"));
            JsonNode holder = operator.run("locks", "--json").expect(0).json().at("/locks/0/holders/0");
            assertThat(holder.get("thread").asText()).isEqualTo(thread);
            assertThat(holder.get("traceId").asText()).isEqualTo("4bf92f35");
            assertThat(holder.get("pid") + "@" + holder.get("host").asText())
                    .isEqualTo(traced.holds().get(0).holder());
            assertThat(redis.callList("HVALS", prefix + "order").toString()).matches("[ -~]*");
            held.close();
        }
    }

    @Test
    void theTurnKeptForRedissonAndWaitGroupsAreNoWaiters() {
        String key = prefix + "job";
        byte[] queue = bytes(prefix + "\377{" + new String(Slots.tag(Slots.of(bytes(key))), ISO_8859_1) + "}q:job");
        redis.call("HSET", key, "hf1:a:1", "x 7 1 2@h");
        redis.call("ZADD", queue, 0, "redisson", 5, "hf1:b:1", 6, "hf1:c:1", 5_000_000_000_000_001L, "a group");

        assertThat(operator.run("locks").expect(0).rows().get(0)).endsWith("2", "-", "-");
    }

    @Test
    void helperKeysAreNoLocks() throws Exception {
        locks.lock("done").acquire(PATIENCE).close();
        redis.call("HSET", bytes(prefix + "\377{7}w:done"), "hf1:a:1", "x hand-over 1 1 0 1@h");

        Result listed = operator.run("locks").expect(0);
        assertThat(listed.out()).isEmpty();
        assertThat(listed.err())
                .startsWith("No lock is held")
                .contains("no epoch record")
                .hasLineCount(2);
        assertThat(operator.release("done", 5).expect(1).out()).contains("nobody holds 'done'");
    }

    @Test
    void eachReaderHasARowAndALeaseOfItsOwn() throws Exception {
        long first = locks.readWriteLock("prices").read().acquire(PATIENCE).token();
        long second = locks.readWriteLock("prices", fixed(Duration.ofHours(3)))
                .read()
                .acquire(PATIENCE)
                .token();
        locks.readWriteLock("prices", fixed(Duration.ofHours(1))).read().acquire(PATIENCE);
        byte[] scores = (byte[]) ((List<?>) redis.callBytes("KEYS", prefix + "*}s:prices")).get(0);
        Object third = redis.callList("ZRANGE", scores, 1, 1).get(0);
        // Its lease is over, and no script has yet removed its field.
        redis.call("ZADD", scores, 1, third);

        List<List<String>> rows = operator.run("locks").expect(0).rows();
        assertThat(rows)
                .map(row -> row.subList(0, 3))
                .containsExactly(List.of("prices", "shared", "" + first), List.of("prices", "shared", "" + second));
        assertThat(rows.get(0).get(6)).endsWith("s");
        assertThat(rows.get(1).get(6)).startsWith("2h");

        assertThat(operator.release("prices", second).expect(0).out()).contains("other holders (1)");
        assertThat(operator.run("locks").rows()).map(row -> row.get(2)).containsExactly("" + first);
    }

    @Test
    void eachPermitHasARowAndIsReleasedAlone() throws Exception {
        LockHandle first = locks.semaphore("exports", 12).acquire(PATIENCE);
        LockHandle second = locks.semaphore("exports", 12).acquire(PATIENCE);

        assertThat(operator.run("locks").expect(0).rows())
                .map(row -> row.subList(0, 3))
                .containsExactly(
                        List.of("exports", "permit/12", "" + first.token()),
                        List.of("exports", "permit/12", "" + second.token()));
        assertThat(operator.run("locks", "--json").expect(0).out()).containsPattern("\"permits\" ?: ?12");

        assertThat(operator.release("exports", second.token()).expect(0).out()).contains("other holders (1)");
        assertThat(operator.run("locks").rows()).map(row -> row.get(2)).containsExactly("" + first.token());
    }

    @Test
    void aPathAndANameThatLookAlikeAreToldApartByTheirTokens() throws Exception {
        LockPath path = LockPath.of("stock", "north");
        long ofPath = locks.lock(path).acquire(PATIENCE).token();
        long ofName = locks.lock("stock/north").acquire(PATIENCE).token();

        assertThat(operator.run("locks").rows())
                .map(row -> String.join(" ", row.subList(0, 3)))
                .containsExactly(
                        "stock intent-exclusive " + ofPath,
                        "stock/north exclusive " + ofPath,
                        "stock/north exclusive " + ofName);
        assertThat(operator.run("locks", "--json").json().at("/locks/1/path")).hasToString("[\"stock\",\"north\"]");

        assertThat(operator.release("stock/north", ofPath).expect(0).out()).contains("ancestors");
        assertThat(locks.inspect(path)).isEmpty();
        assertThat(locks.inspect("stock/north")).isPresent();
    }

    @Test
    void everyNameIsHarmlessInTheTableExactInJsonAndCanBeReleasedAsShown() throws Exception {
        Map<Long, LockPath> held = new HashMap<>();
        for (LockPath path : List.of(
                LockPath.of("a\nb\033[2J\0\u009b"),
                LockPath.of("\u202eright 北京😀 "),
                LockPath.of("-it's\\n$(x)"),
                LockPath.of("a/b", "{c}\t", "\\x2f"))) {
            held.put(locks.lock(path).acquire(PATIENCE).token(), path);
        }

        Result json = operator.run("locks", "--json");
        assertThat(json.out()).matches("[\\n -~]*");
        assertThat(json.json().get("locks"))
                .map(lock -> lock.get("name").asText())
                .containsAll(held.values().stream().map(LockPath::toString).toList());

        Result table = operator.run("locks");
        assertThat(table.out()).doesNotContainPattern("[\\p{C}'&&[^\\n]]");
        assertThat(table.rows()).hasSize(6).allMatch(row -> row.size() == 10);
        for (List<String> row : table.rows()) {
            if (row.get(1).equals("exclusive")) {
                long token = Long.parseLong(row.get(2));
                assertThat(operator.release(row.get(0), token).expect(0).out()).contains(row.get(0));
                assertThat(locks.inspect(held.remove(token))).isEmpty();
            }
        }
        assertThat(held).isEmpty();
    }

    @Test
    void aNameWithBackslashesCanBeTypedAsItIs() throws Exception {
        operator.release(
                        "C:\\temp\\new file",
                        locks.lock("C:\\temp\\new file").acquire(PATIENCE).token())
                .expect(0);

        assertThat(locks.inspect("C:\\temp\\new file")).isEmpty();
    }

    @Test
    void whatOthersWroteUnderThePrefixIsShownAndLeftAlone() {
        redis.call("HSET", bytes(prefix + "bad\303("), bytes("\033]0;\376"), "1");
        redis.call("HSET", prefix + "forged", "hf1:a:1", "x 7 1 12@evil\r\nhost");
        redis.call("SET", prefix + "text\n", "mine");

        Result table = operator.run("locks").expect(0);
        assertThat(table.rows().get(0))
                .containsExactly(
                        "bad\\xc3(", "exclusive", "-", "unknown:\\x1b]0;\\xfe", "-", "-", "forever", "0", "-", "-");
        assertThat(table.rows().get(1)).startsWith("forged", "exclusive", "7", "evil\\r\\nhost", "12");
        assertThat(table.err()).contains("another type", "text\\n (string)");

        JsonNode json = operator.run("locks", "--json").json();
        assertThat(json.at("/locks/0/nameBase64").asText()).isEqualTo("YmFkwyg=");
        assertThat(json.at("/locks/0/holders/0/ownerBase64").asText()).isEqualTo("G10wO/4=");
        assertThat(json.at("/locks/0/holders/0/remainingMillis").isNull()).isTrue();
        assertThat(json.at("/locks/1/holders/0/host").asText()).isEqualTo("evil\r\nhost");
        assertThat(json.at("/otherKeys/0/name").asText()).isEqualTo("text\n");

        assertThat(operator.release("text\\n", 1).expect(1).out()).contains("another type");
        assertThat(operator.release("forged", 1).expect(1).out()).contains("12@evil\\r\\nhost");
        assertThat(operator.release("bad\\xc3(", 1).expect(2).err()).contains("not valid UTF-8");
        assertThat(redis.callList("KEYS", prefix + "*")).hasSize(3);
    }

    @Test
    void aPlainRedissonHolderHasNoToken() {
        Config config = new Config().setNettyThreads(1).setThreads(1);
        config.useSingleServer()
                .setAddress(redis.uri())
                .setConnectionMinimumIdleSize(1)
                .setTimeout(30_000);
        RedissonClient redisson = Redisson.create(config);
        try {
            redisson.getLock(prefix + "old").lock();

            assertThat(operator.run("locks").rows().get(0))
                    .startsWith(
                            "old",
                            "exclusive",
                            "-",
                            "redisson:" + redisson.getId() + ":"
                                    + Thread.currentThread().getId());
            assertThat(operator.release("old", 1).expect(1).out()).contains("not a Holdfast client");
            assertThat(operator.release("old", 0).expect(2).err()).contains("--token");
            assertThat(redisson.getLock(prefix + "old").isLocked()).isTrue();
        } finally {
            redisson.shutdown();
        }
    }

    @Test
    void globCharactersInThePrefixAreText() {
        for (String start : List.of("[a]*?\\:", "a:", "[a]xx:", "axy:")) {
            redis.call("HSET", prefix + start + "job", "someone", "1");
        }

        assertThat(Operator.at(redis.uri(), "--prefix", prefix + "[a]*?\\:")
                        .run("locks")
                        .expect(0)
                        .names())
                .containsExactly("job");
    }

    @Test
    void aLongerPrefixIsPointedOut() throws Exception {
        try (LockClient billing = Operator.client(withoutRecovery(), prefix + "billing:")) {
            billing.lock(LockPath.of("a", "b")).acquire(PATIENCE);

            Result listed = operator.run("locks").expect(0);
            assertThat(listed.names()).containsExactly("billing:a");
            assertThat(listed.err())
                    .contains("longer prefix", prefix + "billing:")
                    .hasLineCount(1);
        }
    }

    @Test
    void manyLocksAndAHugeHashAreReadWithOnlyTheDocumentedReadingRights() {
        try (RedisServer own = RedisServer.start()) {
            own.call("EVAL", """
                    for i = 1, 5000 do redis.call('HSET', 'lock:' .. i, 'hf1:a:' .. i, 'x ' .. i .. ' 1 2@h') end
                    for i = 1, 12000 do redis.call('HSET', 'lock:huge', i, '') end
                    """, 0);
            own.call(Operator.setUser(
                    "reader", List.of("on >pw ~lock:* +scan +hscan +type +pttl +zcard +zscore +time".split(" "))));

            Result listed = Operator.at(own.uri("reader", "pw")).run("locks").expect(0);
            assertThat(listed.names().stream().distinct().count()).isEqualTo(5_001);
            assertThat(listed.rows().size()).isBetween(15_000, 16_000);
            assertThat(listed.err()).contains("Only about 10000 holders were read of: huge");
            assertThat(own.commandCalls().get("time")).as("round trips").isLessThan(50);
        }
    }

    @Test
    void theApplicationsUserMayReleaseButIsToldWhatListingNeeds() throws IOException, InterruptedException {
        redis.call(Operator.setUser("app", Operator.documentedRules(), "~" + prefix + "*"));
        Operator app = Operator.at(redis.uri("app", "secret"), "--prefix", prefix);

        assertThat(app.run("locks").expect(3).err()).contains("forbids SCAN", "+scan +hscan +type");
        app.release("job", locks.lock("job").acquire(PATIENCE).token()).expect(0);
    }

    private static LockOptions fixed(Duration lease) {
        return LockOptions.defaults().withReentrant(false).withLease(Lease.fixed(lease));
    }

    private static byte[] bytes(String latin) {
        return latin.getBytes(ISO_8859_1);
    }

    /** Each test has a new prefix, whose grace it would wait out. {@link OperatorRecoveryTest} has recovery on. */
    private static Topology withoutRecovery() {
        return Topology.single(redis.uri()).withRecoveryGrace(Duration.ZERO);
    }
}
