package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Sample;
import io.holdfast.cli.Exit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real forks and servers, for far too short a time to give a figure worth reading. */
class EndToEndTest {
    @TempDir
    Path out;

    @Test
    void benchMeasuresOneCellAndReportsAnOverlapInAnother() throws IOException {
        Results earlier = Sample.copyTo(out).results();

        Invocation run = Invocation.of(
                "bench --candidate jedis,never-locks --topology single --workload hot-clients --rtt 1ms"
                        + " --warm-up 0 --measure 200ms --clients 3 --rate 50",
                out);

        assertThat(run.exit()).as(run.err()).isEqualTo(Exit.FAILED);
        Results results = ResultsFolder.open(out).results();
        List<BenchRow> rows = results.benchmarks().cells();
        assertThat(rows)
                .extracting(BenchRow::failure)
                .containsExactly(null, "Overlap: two threads held the lock at once.");
        Figures jedis = rows.get(0).figures();
        assertThat(jedis.operationsPerSecond()).isPositive();
        assertThat(jedis.acquireMicros().p50()).as("behind the delay").isGreaterThan(1_000);
        assertThat(jedis.commandsPerOperation()).isGreaterThanOrEqualTo(1);
        assertThat(jedis.commands()).containsKey("evalsha").doesNotContainKeys("hset", "pexpire");
        assertThat(jedis.cost().redisCpuMicros()).isPositive();
        assertThat(jedis.cost().allocatedBytes()).isPositive();
        assertThat(jedis.cost().fairness()).isBetween(0.0, 1.0);
        assertThat(jedis.arrivals().get(0).acquireMicros().samples()).isEqualTo(5);
        assertThat(results.chaos()).as("the part that bench does not make").isEqualTo(earlier.chaos());
        assertThat(run.out()).contains("single +1ms", "hot-clients (clients 3)", "jedis", "failed");
        assertThat(out.resolve("details.md")).content().contains("Overlap").doesNotContain(out.toString());
    }

    @Test
    @Tag("full")
    void ordersAndFreshNamesHaveWaitsTimeoutsAndAHighestRate() throws IOException {
        Invocation run = Invocation.of(
                "bench --candidate v4-pipelined --topology single --workload orders,fresh-names --names 1 --hold 50ms"
                        + " --rate 500 --timeout 200ms --p99 150ms --warm-up 0 --measure 400ms",
                out);

        assertThat(run.exit()).as(run.err()).isZero();
        List<BenchRow> rows = ResultsFolder.open(out).results().benchmarks().cells();
        Figures orders = rows.get(0).figures();
        assertThat(orders.service().timeouts())
                .isBetween(150L, orders.acquireMicros().samples());
        assertThat(orders.service().highestRate().perSecond()).isLessThan(20);
        Figures fresh = rows.get(1).figures();
        assertThat(fresh.commands()).containsOnlyKeys("set", "eval").containsEntry("set", 1.0);
        assertThat(fresh.service().highestRate().p99Micros()).isEqualTo(150_000);
        assertThat(fresh.service().highestRate().perSecond()).isBetween(1.0, fresh.operationsPerSecond());
    }
}
