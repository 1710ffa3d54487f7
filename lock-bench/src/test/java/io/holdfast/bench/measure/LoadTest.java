package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Variation;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.openjdk.jmh.annotations.Threads;

class LoadTest {
    private final Map<Object, ReentrantReadWriteLock> locks = new ConcurrentHashMap<>();
    private final Set<CandidateClient> usedClients = ConcurrentHashMap.newKeySet();
    private final List<CompletableFuture<Hold>> waits = new ArrayList<>();

    enum Flaw {
        NONE,
        LOCKS_NOTHING,
        READERS_IGNORE_WRITERS,
        WRITERS_SHARE,
        PATHS_ARE_UNRELATED_NAMES,
        LEAVES_ARE_SHARED,
        REPORTS_LOSS
    }

    @ParameterizedTest
    @CsvSource({
        "HOT_CLIENTS, LOCKS_NOTHING, two threads held the lock at once",
        "HOT_THREADS, LOCKS_NOTHING, two threads held the lock at once",
        "ONE_LOCK, LOCKS_NOTHING, two threads held the lock at once",
        "READ_MOSTLY, READERS_IGNORE_WRITERS, a writer held the lock along with another thread",
        "READ_MOSTLY, WRITERS_SHARE, a writer held the lock along with another thread",
        "HIERARCHY, PATHS_ARE_UNRELATED_NAMES, the product was counted during a deduction",
        "HIERARCHY, LEAVES_ARE_SHARED, two threads held one warehouse at once"
    })
    void aLockThatDoesNotExcludeIsCaught(Workload workload, Flaw flaw, String overlap) {
        try (Load load = new Load(workload, 8, Variation.NONE, () -> new InJvmClient(flaw))) {
            assertThatThrownBy(() -> load.runUntil((operations, elapsed) -> elapsed.toSeconds() > 30))
                    .hasRootCauseMessage("Overlap: " + overlap + ".");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HOT_THREADS", "READ_MOSTLY"})
    void aLockThatLocksIsNotAccused(Workload workload) throws Exception {
        try (Load load = new Load(workload, 32, Variation.NONE, () -> new InJvmClient(Flaw.NONE))) {
            assertThat(load.runUntil((operations, elapsed) -> operations >= 500))
                    .isGreaterThanOrEqualTo(500);
            assertThat(load.finishCounts()).isNull();
        }
    }

    @Test
    void aSoundHierarchyIsCountedAndNotAccused() throws Exception {
        try (Load load = new Load(Workload.HIERARCHY, 32, Variation.NONE, () -> new InJvmClient(Flaw.NONE))) {
            load.runUntil((operations, elapsed) -> usedClients.size() == 5);

            assertThat(load.finishCounts().made()).isPositive();
        }
    }

    @Test
    void aLostLockIsNotCountedAsAnOperation() {
        try (Load load = new Load(Workload.ALONE, 1, Variation.NONE, () -> new InJvmClient(Flaw.REPORTS_LOSS))) {
            assertThatThrownBy(load.operationOf(0)::run).hasMessageContaining("was lost");
        }
    }

    /** The hierarchy's names are the product, 2 regions and 8 warehouses. */
    @ParameterizedTest
    @CsvSource({
        "ALONE,1,1,1",
        "MANY_NAMES,1,32,32",
        "HOT_CLIENTS,8,8,1",
        "HOT_THREADS,4,32,1",
        "REENTRY,1,1,1",
        "READ_MOSTLY,4,32,1",
        "HIERARCHY,5,32,11",
        "ONE_LOCK,5,32,1"
    })
    void workloadsHaveTheirStatedShape(Workload workload, int clients, int threads, int distinctNames)
            throws Exception {
        String method = workload.benchmark().substring(workload.benchmark().lastIndexOf('.') + 1);
        Threads inJmh = LockBenchmark.class
                .getMethod(method, LockBenchmark.Caller.class)
                .getAnnotation(Threads.class);
        List<InJvmClient> connected = new ArrayList<>();
        try (Load load = new Load(workload, inJmh.value(), Variation.NONE, () -> {
            connected.add(new InJvmClient(Flaw.NONE));
            return connected.get(connected.size() - 1);
        })) {
            IntStream.range(0, threads).forEach(load::operationOf);
        }

        assertThat(inJmh.value()).isEqualTo(threads).isEqualTo(workload.threads(Variation.NONE));
        assertThat(connected).hasSize(clients).allMatch(client -> client.asked);
        assertThat(locks).hasSize(distinctNames);
    }

    @ParameterizedTest
    @CsvSource({"HOT_CLIENTS,0,2,2,2", "HOT_CLIENTS,16,0,16,8", "HOT_THREADS,1,0,1,1", "HOT_THREADS,0,64,64,64"})
    void aVariationLeavesNoClientIdle(Workload workload, int askedThreads, int askedClients, int threads, int clients) {
        Variation variation = new Variation(askedThreads, askedClients, 0, 0, 0, 0);

        assertThat(workload.threads(variation)).isEqualTo(threads);
        assertThat(workload.clients(threads, variation)).isEqualTo(clients);
    }

    @Test
    void reentryRunsUnderAnOuterHoldWhichItEnds() throws Exception {
        Set<Boolean> heldBeforehand = ConcurrentHashMap.newKeySet();
        try (Load load = new Load(Workload.REENTRY, 1, Variation.NONE, () -> new InJvmClient(Flaw.NONE))) {
            load.runUntil((operations, elapsed) -> operations > 0, operation -> heldBeforehand.add(lockedNames() == 1));
        }

        assertThat(heldBeforehand).containsExactly(true);
        assertThat(lockedNames()).isZero();
    }

    @Test
    void namesThatAreHeldBesideStayHeldUntilTheEnd() throws Exception {
        try (Load load = new Load(Workload.ALONE, 1, Variation.NONE, () -> new InJvmClient(Flaw.NONE))) {
            load.holdBeside(20);
            load.runUntil((operations, elapsed) -> operations > 0);

            assertThat(lockedNames()).isEqualTo(20);
        }
    }

    @Test
    void awaitedNamesAreHeldByAnotherClientAndAWaitThatEndsIsNoticed() throws Exception {
        try (Load load = new Load(Workload.ALONE, 1, Variation.NONE, () -> new InJvmClient(Flaw.NONE))) {
            load.awaitBeside(20);
            assertThat(lockedNames()).isEqualTo(20);
            assertThat(usedClients).hasSize(1);
            load.runUntil((operations, elapsed) -> operations > 0);
            assertThat(usedClients).hasSize(2);
            assertThat(waits).hasSize(20);
            assertThat(load.shortfall()).isNull();

            waits.get(7).completeExceptionally(new IllegalStateException("No answer."));

            assertThat(load.shortfall()).contains("1 of 20 waits failed", "No answer.");

            waits.get(8).complete(() -> Hold.Release.DONE);
            assertThatThrownBy(load::checkHolds).hasMessageStartingWith("Overlap");
        }
    }

    /** One thread that needs 5 ms for each can serve few of 1,000 arrivals in 100 ms, and its own acquires never wait. */
    @Test
    void anOpenLoopCountsTheWaitOfCallersWhoHadNotBegun() throws Exception {
        Variation slow = new Variation(0, 0, 5000, 0, 0, 0);
        try (Load load = new Load(Workload.HOT_THREADS, 1, slow, () -> new InJvmClient(Flaw.NONE))) {
            OpenLoop.Outcome outcome =
                    OpenLoop.run(load, 10_000, Duration.ofMillis(100)).outcome();

            Figures.Latency latency = ForkMetrics.percentiles(List.of(outcome.latencies()));
            assertThat(latency.samples()).isEqualTo(1000);
            assertThat(latency.p50()).isGreaterThan(40_000);
        }
    }

    private long lockedNames() {
        return locks.values().stream()
                .filter(ReentrantReadWriteLock::isWriteLocked)
                .count();
    }

    private final class InJvmClient implements CandidateClient {
        private final Flaw flaw;
        private boolean asked;

        InJvmClient(Flaw flaw) {
            this.flaw = flaw;
        }

        @Override
        public CandidateLock lock(String name) {
            return taking(
                    flaw == Flaw.LOCKS_NOTHING ? List.of() : List.of(named(name).writeLock()));
        }

        @Override
        public ReadWrite readWriteLock(String name) {
            ReadWriteLock lock = named(name);
            return new ReadWrite(
                    taking(flaw == Flaw.READERS_IGNORE_WRITERS ? List.of() : List.of(lock.readLock())),
                    taking(List.of(flaw == Flaw.WRITERS_SHARE ? lock.readLock() : lock.writeLock())));
        }

        @Override
        public CandidateLock pathLock(List<String> segments) {
            List<Lock> steps = new ArrayList<>();
            for (int depth = 1; depth < segments.size() && flaw != Flaw.PATHS_ARE_UNRELATED_NAMES; depth++) {
                steps.add(named(segments.subList(0, depth)).readLock());
            }
            boolean shared = flaw == Flaw.LEAVES_ARE_SHARED && segments.size() > 1;
            steps.add(shared ? named(segments).readLock() : named(segments).writeLock());
            return taking(steps);
        }

        @Override
        public void close() {}

        private ReadWriteLock named(Object name) {
            asked = true;
            return locks.computeIfAbsent(name, any -> new ReentrantReadWriteLock(true));
        }

        private CandidateLock taking(List<Lock> steps) {
            return new FaultyLock() {
                @Override
                public String id() {
                    return "in-jvm";
                }

                @Override
                public CompletableFuture<Hold> acquireAsync() {
                    waits.add(new CompletableFuture<>());
                    return waits.get(waits.size() - 1);
                }

                @Override
                public Hold acquire() {
                    steps.forEach(Lock::lock);
                    usedClients.add(InJvmClient.this);
                    return () -> {
                        steps.forEach(Lock::unlock);
                        return flaw == Flaw.REPORTS_LOSS ? Hold.Release.LOSS_REPORTED : Hold.Release.DONE;
                    };
                }
            };
        }
    }
}
