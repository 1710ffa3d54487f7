package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Variation;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CellRunnerTest {

    @Test
    void aCellThatHangsIsStoppedAndReported() throws Exception {
        List<ProcessHandle> before = ProcessHandle.current().descendants().toList();
        CellRunner runner =
                new CellRunner(new Effort(Duration.ZERO, Duration.ofMillis(100), 1, List.of()), Duration.ofSeconds(3));

        BenchRow row = runner.run(
                new Cell(new FaultyLock.NeverGrants(), Layout.SINGLE, Workload.ALONE, Duration.ZERO, Variation.NONE));

        assertThat(row.figures()).isNull();
        assertThat(row.failure()).isEqualTo("It hung, and was stopped after 3 s.");
        await().untilAsserted(
                        () -> assertThat(ProcessHandle.current().descendants()).isSubsetOf(before));
    }
}
