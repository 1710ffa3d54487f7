package io.holdfast.catalog;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.LockKind;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockKindsTest {
    private static Deployment deployment;

    @BeforeAll
    static void startServer() {
        deployment = Deployment.start(Layout.SINGLE);
    }

    @AfterAll
    static void stopServer() {
        deployment.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"jedis", "redisson"})
    void readersShareAndKeepAWriterOut(String id) throws Exception {
        assertThat(Candidates.byId(id).lacks(LockKind.READ_WRITE, Layout.SINGLE))
                .isEmpty();
        try (CandidateClient alice = connect(id);
                CandidateClient bob = connect(id)) {
            Hold reading = alice.readWriteLock(id).read().acquire();

            assertThat(isFree(bob.readWriteLock(id).read())).isTrue();
            assertThat(isFree(bob.readWriteLock(id).write())).isFalse();
            reading.release();
            assertThat(isFree(bob.readWriteLock(id).write())).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"jedis", "lettuce"})
    void aPathKeepsItsAncestorOutAndNotItsSibling(String id) throws Exception {
        assertThat(Candidates.byId(id).lacks(LockKind.HIERARCHY, Layout.SINGLE)).isEmpty();
        String root = "tree-" + id;
        try (CandidateClient alice = connect(id);
                CandidateClient bob = connect(id)) {
            Hold held = alice.pathLock(List.of(root, "left")).acquire();

            assertThat(isFree(bob.pathLock(List.of(root, "right")))).isTrue();
            assertThat(isFree(bob.pathLock(List.of(root)))).isFalse();
            held.release();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"redisson-adapter", "redisson-fenced", "v2"})
    void whatIsSaidToBeLackingIsRefused(String id) {
        Candidate candidate = Candidates.byId(id);
        assertThat(candidate.lacks(LockKind.PLAIN, Layout.SINGLE)).isEmpty();
        assertThat(candidate.lacks(LockKind.READ_WRITE, Layout.SINGLE)).isPresent();
        assertThat(candidate.lacks(LockKind.HIERARCHY, Layout.SINGLE)).isPresent();
        try (CandidateClient client = connect(id)) {
            assertThatThrownBy(() -> client.readWriteLock(id))
                    .isInstanceOfAny(IllegalArgumentException.class, UnsupportedOperationException.class);
            assertThatThrownBy(() -> client.pathLock(List.of(id, "left")))
                    .isInstanceOfAny(IllegalArgumentException.class, UnsupportedOperationException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"jedis", "redisson"})
    void asyncWaitersOfOneThreadTakeTurns(String id) throws Exception {
        assertThat(Candidates.byId(id).lacks(LockKind.ASYNC, Layout.SINGLE)).isEmpty();
        try (CandidateClient client = connect(id)) {
            CandidateLock lock = client.lock("async-" + id);
            Hold first = lock.acquireAsync().get(30, SECONDS);
            CompletableFuture<Hold> second = lock.acquireAsync();

            assertThat(isFree(lock)).isFalse();
            assertThat(second).isNotDone();
            assertThat(first.release()).isEqualTo(Hold.Release.DONE);
            assertThat(second.get(30, SECONDS).release()).isEqualTo(Hold.Release.DONE);
        }
    }

    private static CandidateClient connect(String id) {
        return Candidates.byId(id)
                .connect(RedisSettings.of(deployment.topology()).withCommandTimeout(Duration.ofSeconds(30)));
    }

    private static boolean isFree(CandidateLock lock) throws InterruptedException {
        return lock.tryAcquire(Duration.ZERO).map(Hold::release).isPresent();
    }
}
