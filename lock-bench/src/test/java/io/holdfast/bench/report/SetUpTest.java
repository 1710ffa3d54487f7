package io.holdfast.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.Run;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SetUpTest {
    @Test
    void aLockThatRanInTwoVersionsIsNamedOnceWithBoth() {
        List<BenchRow> timed =
                List.of(MadeUp.timed("redisson", Need.FAILOVER.settings().get(0), 70, 5));
        List<ChaosRow> faults = List.of(MadeUp.fault("redisson", "race", "single", "safe"));
        Results results = new Results(
                Results.FORMAT_VERSION,
                new Results.Benchmarks(
                        run("3.0"), null, new Results.Method(1, 0, null, 1, 1), null, null, 1, null, timed),
                new Results.Chaos(run("4.0"), Map.of(), Map.of(), 1, faults));

        assertThat(new SetUp(results).versions().body())
                .containsExactly(List.of("redisson", "redisson 3.0; in another run: redisson 4.0"));
    }

    private static Run run(String redisson) {
        Environment environment =
                new Environment("a CPU", 2, 1024, "Linux", "17", "Redis 7", null, null, Map.of("redisson", redisson));
        return new Run("./holdfast compare", "2026-01-01T00:00:00Z", environment);
    }
}
