package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.bench.results.Setting;
import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.Candidates;
import io.holdfast.testkit.RedisServer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each built-in candidate does to a server of the user's. */
@Tag("full")
class SharedServerTest {
    private static final String PASSWORD = "p@ss word/+%";
    private static final List<Workload> EVERY_KIND =
            List.of(Workload.HOT_THREADS, Workload.READ_MOSTLY, Workload.HIERARCHY);

    static Stream<String> candidates() {
        return Candidates.withVariants().stream()
                .filter(candidate -> candidate.store().isEmpty() && !(candidate instanceof FaultyLock))
                .map(Candidate::id);
    }

    @ParameterizedTest
    @MethodSource("candidates")
    void itKeepsToItsKeysAndAsksForNothingDangerous(String candidate) throws Exception {
        try (RedisServer redis = RedisServer.start()) {
            String mark = KeyMarks.fresh();
            // Redisson names the two test keys to find out whether it is on a cluster, and touches neither.
            String rights = "on &* ~*holdfast-bench-" + mark + "* ~test1 ~test2"
                    + " +@all -@admin -@dangerous -script +script|load +info +role";
            redis.call(Stream.concat(Stream.of("ACL", "SETUSER", "team", ">" + PASSWORD), Stream.of(rights.split(" ")))
                    .toArray());
            redis.call("SET", "lock:bench:hot", "a bystander");
            redis.call("EVAL", "redis.call('SELECT', 3) return redis.call('SET', 'other', 'a bystander')", 0);
            OwnRedis own = new OwnRedis(redis.uri("team", PASSWORD) + "/3");

            for (Workload workload : EVERY_KIND) {
                Cell cell = Cell.of(candidate, Setting.plain("single", workload.id()));
                if (cell.lack().isEmpty()) {
                    run(cell, new ForkRequest.Place(own, KeyMarks.within(mark)), redis);
                }
            }
            own.sweep(mark);

            assertThat(redis.info("keyspace"))
                    .containsOnlyKeys("db0", "db3")
                    .allSatisfy((database, keys) -> assertThat(keys).startsWith("keys=1,"));
            assertThat(redis.callList("ACL", "LOG"))
                    .as("what it was refused; Redis 6 counts CLIENT SETINFO as administration")
                    .allSatisfy(entry -> assertThat(((List<?>) entry).get(7)).isEqualTo("client"));
        }
    }

    @Test
    void aSweepGoesThroughManyKeysAndTakesOnlyItsRuns() {
        try (RedisServer redis = RedisServer.start()) {
            String mine = KeyMarks.fresh();
            for (String mark : List.of(mine, KeyMarks.fresh())) {
                redis.call(Stream.concat(
                                Stream.of("MSET"),
                                IntStream.range(0, 6000).mapToObj(i -> "helper:{" + OwnRedis.prefix(mark) + i + "}"))
                        .toArray());
            }

            assertThat(new OwnRedis(redis.uri()).sweep(mine)).isEqualTo(3000);
            assertThat(redis.callLong("DBSIZE")).isEqualTo(3000);
            assertThatThrownBy(() -> new OwnRedis(redis.uri()).sweep("")).hasMessageContaining("16 hexadecimal");
        }
    }

    @Test
    void aServerThatForbidsInfoIsNotAskedForCosts() {
        try (RedisServer redis = RedisServer.start()) {
            redis.call("ACL", "SETUSER", "team", "on", ">" + PASSWORD, "~*", "+@all", "-info");
            ForkRequest.Place place =
                    new ForkRequest.Place(new OwnRedis(redis.uri("team", PASSWORD)), KeyMarks.fresh());

            try (BenchServers servers = new BenchServers(Cell.of("v4", Setting.plain("single", "alone")), place)) {
                assertThat(servers.answering()).isEmpty();
            }
        }
    }

    /** Ends with a name still held, as an interrupted cell does. v1 would let two threads in, so it has one. */
    private static void run(Cell cell, ForkRequest.Place place, RedisServer redis) throws Exception {
        try (Trial trial = Trial.start(cell, cell.candidate().id().equals("v1") ? 1 : 2, place)) {
            trial.load().holdBeside(1);
            trial.load().runUntil((done, elapsed) -> done >= 10);
            assertThat(redis.info("keyspace").get("db3")).doesNotStartWith("keys=1,");
        }
    }
}
