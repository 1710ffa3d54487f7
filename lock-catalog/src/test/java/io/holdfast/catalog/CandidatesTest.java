package io.holdfast.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Route;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(ExecutionMode.CONCURRENT)
class CandidatesTest {
    private static final Duration SOON = Duration.ofSeconds(30);
    private static final Map<Layout, Deployment> DEPLOYMENTS = new EnumMap<>(Layout.class);

    @BeforeAll
    static void startServers() {
        Stream.of(Layout.values()).forEach(layout -> DEPLOYMENTS.put(layout, Deployment.start(layout)));
    }

    @AfterAll
    static void stopServers() {
        DEPLOYMENTS.values().forEach(Deployment::close);
    }

    static Stream<Arguments> redisCandidates() {
        return Candidates.withVariants().stream()
                .filter(candidate -> candidate.store().isEmpty())
                .flatMap(candidate -> Stream.of(Layout.values())
                        .filter(candidate::supports)
                        .map(layout -> Arguments.of(candidate.id(), layout)));
    }

    @ParameterizedTest
    @MethodSource("redisCandidates")
    void locksExcludesAndUnlocks(String id, Layout layout) throws Exception {
        Candidate candidate = Candidates.byId(id);
        Deployment deployment = DEPLOYMENTS.get(layout);
        Settings settings = RedisSettings.of(deployment.topology()).withCommandTimeout(SOON);
        String key = candidate.redisKey(id).orElseThrow();

        try (CandidateClient alice = candidate.connect(settings);
                CandidateClient bob = candidate.connect(settings)) {
            Hold held = alice.lock(id).acquire();
            assertThat(held.believesHeld()).isTrue();
            assertThat(held.token().isPresent())
                    .isEqualTo(candidate.origin() == Candidate.Origin.HOLDFAST || id.equals("redisson-fenced"))
                    .isEqualTo(candidate.features().contains(Feature.TOKEN));
            assertThat(held.onLost(() -> {})).isEqualTo(candidate.features().contains(Feature.LOSS_SIGNAL));
            assertThat(held.confirmHeld()).isTrue();
            assertThat(deployment.mastersOf(key)).anyMatch(master -> master.callLong("EXISTS", key) == 1);
            assertThat(bob.lock(id).tryAcquire(Duration.ZERO)).isEmpty();
            assertThat(held.release()).isEqualTo(Hold.Release.DONE);

            assertThat(bob.lock(id).tryAcquire(SOON).orElseThrow().release()).isEqualTo(Hold.Release.DONE);
        }
    }

    @ParameterizedTest
    @CsvSource({"jedis", "redisson", "redisson-fenced", "spring", "v3", "v4"})
    void fixedLeaseEndsAndTheReleaseSaysSo(String id) throws Exception {
        Deployment deployment = DEPLOYMENTS.get(Layout.SINGLE);
        Settings settings =
                RedisSettings.of(deployment.topology()).withCommandTimeout(SOON).withFixedLease(Duration.ofSeconds(1));
        Candidate candidate = Candidates.byId(id);
        String key = candidate.redisKey("fixed-" + id).orElseThrow();
        RedisServer server = deployment.master();

        try (CandidateClient client = candidate.connect(settings)) {
            Hold held = client.lock("fixed-" + id).acquire();
            Awaitility.await().atMost(SOON.dividedBy(2)).until(() -> server.callLong("EXISTS", key) == 0);

            assertThat(held.release()).isEqualTo(Hold.Release.LOSS_REPORTED);
        }
    }

    @ParameterizedTest
    @CsvSource({"redisson", "redisson-fenced", "spring", "spring-default", "shedlock", "shedlock-safe"})
    void rivalLearnsOfALossOnlyByAsking(String id) throws Exception {
        Deployment deployment = DEPLOYMENTS.get(Layout.SINGLE);
        Candidate candidate = Candidates.byId(id);

        try (CandidateClient client =
                candidate.connect(RedisSettings.of(deployment.topology()).withCommandTimeout(SOON))) {
            Hold held = client.lock("deleted-" + id).acquire();
            deployment.master().call("DEL", candidate.redisKey("deleted-" + id).orElseThrow());

            assertThat(held.believesHeld()).isTrue();
            assertThat(held.confirmHeld()).isFalse();
            assertThat(held.release()).isEqualTo(Hold.Release.LOSS_REPORTED);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "v1, GET .*;SET \\S+ locked;DEL .*",
        "setnx, SETNX .*;EXPIRE \\S+ 30;DEL .*",
        "v2, SET \\S+ locked NX EX 30;DEL .*",
        "v3, SET \\S+ \\S{36} NX EX 30;GET .*;DEL .*",
        "v4, SET \\S+ \\S{36} NX PX 29500;EVAL .*"
    })
    void lessonSendsExactlyItsCommands(String id, String commands) throws Exception {
        List<String> sent = new CopyOnWriteArrayList<>();
        try (Route route = DEPLOYMENTS.get(Layout.SINGLE).route()) {
            route.onRequest(sent::add);
            Settings settings =
                    RedisSettings.of(route.topology()).withCommandTimeout(SOON).withLease(Duration.ofMillis(29_500));
            try (CandidateClient client = Candidates.byId(id).connect(settings)) {
                client.lock("watched-" + id).acquire().release();
            }
        }

        assertThat(sent.stream().filter(request -> request.contains("watched-")))
                .zipSatisfy(
                        List.of(commands.split(";", -1)),
                        (request, pattern) -> assertThat(request).matches("(?i)" + pattern));
    }

    @ParameterizedTest
    @CsvSource({"shedlock, 0", "shedlock-safe, 1"})
    void shedLockSparesASuccessorOnlyWithSafeUpdate(String id, long keysLeft) throws Exception {
        Deployment deployment = DEPLOYMENTS.get(Layout.SINGLE);
        Candidate candidate = Candidates.byId(id);
        String key = candidate.redisKey("late-" + id).orElseThrow();

        try (CandidateClient client = candidate.connect(RedisSettings.of(deployment.topology()))) {
            Hold held = client.lock("late-" + id).acquire();
            deployment.master().call("SET", key, "a successor");
            held.release();

            assertThat(deployment.master().callLong("EXISTS", key)).isEqualTo(keysLeft);
        }
    }

    @Test
    void springsDefaultsDoNotRenew() throws Exception {
        Deployment deployment = DEPLOYMENTS.get(Layout.SINGLE);
        Settings settings = RedisSettings.of(deployment.topology()).withLease(Duration.ofSeconds(1));
        Candidate candidate = Candidates.byId("spring-default");
        String key = candidate.redisKey("unrenewed").orElseThrow();

        try (CandidateClient client = candidate.connect(settings)) {
            Hold held = client.lock("unrenewed").acquire();
            Awaitility.await().atMost(SOON).until(() -> deployment.master().callLong("EXISTS", key) == 0);

            assertThat(held.release()).isEqualTo(Hold.Release.LOSS_REPORTED);
            assertThat(candidate.nonDefaults(settings)).isEmpty();
        }
    }

    @Test
    void idsAreFoundAsPeopleTypeThem() {
        assertThat(Candidates.byId(" Redisson-Adapter ").id()).isEqualTo("redisson-adapter");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Candidates.byId("redison"))
                .withMessageContainingAll("\"redison\"", "jedis, lettuce");
    }
}
