package io.holdfast.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ZooKeeperTest {
    private static final Duration SOON = Duration.ofSeconds(60);
    private static final String NAME = "invoice/42 .";

    private final Candidate zooKeeper = Candidates.byId("zookeeper");

    @Test
    void excludesTellsOfABrokenConnectionAndOutlivesItsLeader() throws Exception {
        List<ProcessHandle> children;
        try (ZooKeeperEnsemble ensemble = ZooKeeperEnsemble.start(3);
                CandidateClient alice = zooKeeper.connect(ensemble.settings());
                CandidateClient bob = zooKeeper.connect(ensemble.settings())) {
            children = ProcessHandle.current()
                    .children()
                    .filter(ZooKeeperTest::isJava)
                    .toList();
            CandidateLock lock = alice.lock(NAME);
            Hold first = lock.acquire();
            Hold again = lock.tryAcquire(Duration.ZERO).orElseThrow();
            assertThat(again.token()).isEqualTo(first.token());
            assertThat(again.release()).isEqualTo(Hold.Release.DONE);
            assertThat(bob.lock(NAME).tryAcquire(Duration.ZERO)).isEmpty();
            assertThat(first.believesHeld()).isTrue();
            CountDownLatch told = new CountDownLatch(1);
            first.onLost(told::countDown);

            ZooKeeperEnsemble.Server deposed = ensemble.leader();
            deposed.kill();

            assertThat(told.await(SOON.toSeconds(), TimeUnit.SECONDS)).isTrue();
            assertThat(first.believesHeld()).isFalse();
            assertThat(ensemble.leader()).isNotSameAs(deposed);
            assertThat(first.release()).isEqualTo(Hold.Release.LOSS_REPORTED);
            Hold second = bob.lock(NAME).tryAcquire(SOON).orElseThrow();
            assertThat(second.token().orElseThrow()).isGreaterThan(first.token().orElseThrow());
            assertThat(second.believesHeld()).isTrue();
        }
        assertThat(children).hasSize(3).noneMatch(ProcessHandle::isAlive);
    }

    private static boolean isJava(ProcessHandle process) {
        return process.info().command().orElse("").endsWith("java");
    }
}
