package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Setting;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It looks at all the children of this JVM.")
@Tag("full")
class ScheduleRunnerTest {
    private static final Effort BRIEF = new Effort(Duration.ZERO, Duration.ofMillis(60)).withForks(2);

    @Test
    void aCellThatHangsIsStoppedAndReported() throws Exception {
        List<ProcessHandle> before = ProcessHandle.current().descendants().toList();
        ForkResults forks = new ForkResults();
        Job job = job("never-grants", "alone");
        // The time includes the start of the JVM, which takes seconds on a busy machine.
        try (ScheduleRunner runner = new ScheduleRunner(forks, request -> Duration.ofSeconds(10))) {
            BenchRow row = runner.measure(job);

            assertThat(row.figures()).isNull();
            assertThat(row.failure()).isEqualTo("It hung, and was stopped after 10 s.");
            assertThat(forks.logOf(job).orElseThrow()).contains("It hung", "ForkMain.carryOut");
            await().untilAsserted(() ->
                    assertThat(ProcessHandle.current().descendants()).isSubsetOf(before));
        }
    }

    @Test
    void aCrashCostsOnlyItsCellAndTheNextJvmRunsCellAfterCell() throws Exception {
        Job sound = job("crashes-when-hot", "alone");
        try (ScheduleRunner runner = new ScheduleRunner(new ForkResults())) {
            assertThat(runner.measure(job("crashes-when-hot", "hot-clients")).failure())
                    .startsWith("Its JVM ended with exit code 3.");

            runner.measure(sound);
            assertThat(runner.measure(sound).figures().forks()).hasSize(2).allSatisfy(fork -> {
                assertThat(fork.iterations()).hasSize(Effort.ITERATIONS);
                assertThat(fork.mean()).isPositive();
                assertThat(fork.steady()).as("without a warm-up").isFalse();
            });
        }
    }

    private static Job job(String candidate, String workload) {
        return new Job(Cell.of(candidate, Setting.plain("single", workload)), BRIEF);
    }
}
