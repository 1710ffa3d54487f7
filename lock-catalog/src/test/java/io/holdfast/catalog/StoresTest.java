package io.holdfast.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Store;
import io.holdfast.catalog.store.StoreCluster;
import io.holdfast.catalog.store.StoreServer;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The candidates that bring a store of their own, on real servers. */
@Tag("full")
class StoresTest {
    private static final Duration SOON = Duration.ofSeconds(60);
    private static final String NAME = "invoice/42 .'";

    @ParameterizedTest
    @ValueSource(strings = {"zookeeper", "etcd", "postgres"})
    void excludesOtherClientsAndThreadsWithTokensThatRiseThroughARestart(String id) throws Exception {
        Candidate candidate = Candidates.byId(id);
        Store store = candidate.store().orElseThrow();
        assertThat(store.version()).matches("\\d+\\.\\d+.*");
        List<ProcessHandle> processes;
        try (StoreCluster cluster = StoreCluster.start(store, Layout.SINGLE)) {
            long firstToken;
            try (CandidateClient alice = candidate.connect(cluster.settings());
                    CandidateClient bob = candidate.connect(cluster.settings())) {
                CandidateLock lock = alice.lock(NAME);
                Hold first = lock.tryAcquire(Duration.ZERO).orElseThrow();
                firstToken = first.token().orElseThrow();
                if (candidate.isReentrant()) {
                    Hold again = lock.tryAcquire(Duration.ZERO).orElseThrow();
                    assertThat(again.token()).isEqualTo(first.token());
                    assertThat(again.release()).isEqualTo(Hold.Release.DONE);
                }
                assertThat(isGrantedToAnotherThread(lock)).isFalse();
                assertThat(bob.lock(NAME).tryAcquire(Duration.ZERO)).isEmpty();
                assertThat(bob.lock(NAME).tryAcquire(Duration.ofMillis(200))).isEmpty();
                assertThat(isGrantedToAnotherThread(bob.lock("invoice"))).isTrue();
                assertThat(first.confirmHeld()).isTrue();
                assertThat(first.release()).isEqualTo(Hold.Release.DONE);
                // The refused calls must have left no claim behind.
                assertThat(isGrantedToAnotherThread(lock)).isTrue();
            }

            cluster.leader().restart();

            try (CandidateClient carol = candidate.connect(cluster.settings())) {
                assertThat(carol.lock(NAME).acquire().token().orElseThrow()).isGreaterThan(firstToken);
            }
            processes = serversOf(cluster);
        }
        assertThat(processes).hasSize(1).noneMatch(ProcessHandle::isAlive);
    }

    @ParameterizedTest
    @CsvSource({"zookeeper, MASTER_REPLICA", "etcd, MASTER_REPLICA", "postgres, SINGLE"})
    void outlivesItsLeaderAndTellsTheHolderOnceNoMajorityIsLeft(String id, Layout layout) throws Exception {
        Candidate candidate = Candidates.byId(id);
        try (StoreCluster cluster = StoreCluster.start(candidate.store().orElseThrow(), layout)) {
            if (layout == Layout.MASTER_REPLICA) {
                StoreServer deposed = cluster.leader();
                deposed.kill();
                assertThat(cluster.leader()).isNotSameAs(deposed);
            }
            try (CandidateClient alice = candidate.connect(
                    cluster.settings().withLease(Duration.ofSeconds(4)).withCommandTimeout(SOON))) {
                Hold held = alice.lock(NAME).acquire();
                CountDownLatch told = new CountDownLatch(1);
                held.onLost(told::countDown);
                assertThat(held.believesHeld()).isTrue();

                StoreServer last = cluster.leader();
                last.kill();

                assertThat(told.await(SOON.toSeconds(), TimeUnit.SECONDS)).isTrue();
                assertThat(held.believesHeld()).isFalse();
                last.restart();
                assertThat(held.believesHeld()).as("once the store is back").isFalse();
            }
        }
    }

    private static boolean isGrantedToAnotherThread(CandidateLock lock) {
        return CompletableFuture.supplyAsync(() -> {
                    try {
                        return lock.tryAcquire(Duration.ZERO).map(Hold::release).isPresent();
                    } catch (InterruptedException e) {
                        throw new IllegalStateException(e);
                    }
                })
                .join();
    }

    /** Each server names its port or its configuration file on its command line. */
    private static List<ProcessHandle> serversOf(StoreCluster cluster) {
        String port = Integer.toString(cluster.leader().port());
        return ProcessHandle.current()
                .children()
                .filter(child -> child.info()
                        .commandLine()
                        .filter(line ->
                                line.contains(":" + port) || line.contains("=" + port) || line.contains("-Xmx256m"))
                        .isPresent())
                .toList();
    }
}
