package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.openjdk.jmh.annotations.Threads;

class LoadTest {
    private final Semaphore permit = new Semaphore(1);
    private final List<String> names = new ArrayList<>();

    @ParameterizedTest
    @EnumSource(names = {"HOT_CLIENTS", "HOT_THREADS"})
    void aLockThatDoesNotLockIsCaught(Workload workload) {
        Load load = new Load(workload, 8, FaultyLock.NeverLocks::new);

        assertThatThrownBy(() -> load.runUntil((operations, elapsed) -> elapsed.toSeconds() > 30))
                .hasRootCauseMessage("Overlap: two threads held the lock at once.");
    }

    @Test
    void aLockThatLocksIsNotAccused() throws Exception {
        Load load = new Load(Workload.HOT_THREADS, 32, () -> new InJvmLock(Hold.Release.DONE));

        assertThat(load.runUntil((operations, elapsed) -> operations >= 500)).isGreaterThanOrEqualTo(500);
    }

    @Test
    void aLostLockIsNotCountedAsAnOperation() {
        Load load = new Load(Workload.ALONE, 1, () -> new InJvmLock(Hold.Release.LOSS_REPORTED));

        assertThatThrownBy(() -> load.operate(load.lockOf(0))).hasMessageContaining("was lost");
    }

    @ParameterizedTest
    @CsvSource({"ALONE,1,1,1", "MANY_NAMES,1,32,32", "HOT_CLIENTS,8,8,1", "HOT_THREADS,4,32,1"})
    void workloadsHaveTheirStatedShape(Workload workload, int clients, int threads, int distinctNames)
            throws Exception {
        String method = workload.benchmark().substring(workload.benchmark().lastIndexOf('.') + 1);
        Threads inJmh = LockBenchmark.class
                .getMethod(method, LockBenchmark.Caller.class)
                .getAnnotation(Threads.class);
        Load load = new Load(workload, inJmh.value(), () -> new InJvmLock(Hold.Release.DONE));

        List<CandidateLock> locks =
                IntStream.range(0, threads).mapToObj(load::lockOf).toList();

        assertThat(inJmh.value()).isEqualTo(threads);
        assertThat(locks.stream().distinct()).hasSize(clients);
        assertThat(names.stream().distinct()).hasSize(distinctNames);
    }

    private final class InJvmLock extends FaultyLock {
        private final Hold.Release outcome;

        InJvmLock(Hold.Release outcome) {
            this.outcome = outcome;
        }

        @Override
        public String id() {
            return "in-jvm";
        }

        @Override
        public CandidateLock lock(String name) {
            names.add(name);
            return this;
        }

        @Override
        public Hold acquire() throws InterruptedException {
            permit.acquire();
            return () -> {
                permit.release();
                return outcome;
            };
        }
    }
}
