package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Job;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.Sample;
import io.holdfast.bench.results.Setting;
import io.holdfast.cli.Exit;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class BenchRunTest {
    private static final Effort BRIEF = new Effort(Duration.ZERO, Duration.ofMillis(60)).withForks(2);

    @TempDir
    Path out;

    @Test
    void pastItsLimitARunDropsOnlyCellsOfOneForkAndAPartCanBeMeasuredAgain() throws Exception {
        Job side = new Job(job("many-names").cell(), BRIEF.withForks(1));
        BenchPlan plan = new BenchPlan(List.of(job("alone"), side, job("reentry")), BRIEF, Duration.ZERO);

        try (Output output = open("first")) {
            assertThat(run(plan, output).measure(Duration.ZERO)).isTrue();
        }
        Results.Benchmarks first = stored();
        assertThat(first.cells())
                .hasSize(2)
                .allSatisfy(row -> assertThat(row.figures().forks()).hasSize(2));
        assertThat(first.planned()).isEqualTo(3);

        try (Output output = open("second")) {
            assertThat(run(plan, output).measureParts(List.of("reentry"))).isTrue();
        }
        Results.Benchmarks second = stored();
        assertThat(second.cells().get(0)).isEqualTo(first.cells().get(0));
        assertThat(second.cells().get(1).figures())
                .isNotNull()
                .isNotEqualTo(first.cells().get(1).figures());
        assertThat(second.run()).isEqualTo(first.run());
        assertThat(second.reruns()).extracting(Run::command).containsExactly("second");
        assertThat(out.resolve("report.md")).as("between measurements").doesNotExist();
        Invocation.of("report", out.toString());
        assertThat(out.resolve("details.md")).content().contains("Command: first", "Command: second");
    }

    @Test
    void aPartIsNotMixedWithOtherBenchmarks() throws IOException {
        Results before = Sample.copyTo(out).results();

        Invocation run = Invocation.of("compare --part alone", out);

        assertThat(run.exit()).isEqualTo(Exit.BAD_INPUT);
        assertThat(run.err()).contains("another selection");
        assertThat(ResultsFolder.open(out).results()).isEqualTo(before);
    }

    private Results.Benchmarks stored() throws IOException {
        return ResultsFolder.open(out).results().benchmarks();
    }

    private Output open(String command) throws IOException {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        return Output.open(out, command, Environment::detect, nowhere, nowhere);
    }

    private static BenchRun run(BenchPlan plan, Output output) {
        return new BenchRun(plan, output, Checkpoint.begin(output, output.run(), new ResumeConditions("", Map.of())));
    }

    private static Job job(String workload) {
        return new Job(Cell.of("never-locks", Setting.plain("single", workload)), BRIEF);
    }
}
