package io.holdfast.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private Results results;
    private String report;

    @BeforeEach
    void render(@TempDir Path temp) throws IOException {
        ResultsFolder folder = Sample.copyTo(temp);
        results = folder.results();
        report = MarkdownReport.render(results, folder.soak());
    }

    @Test
    void givesEachFigureAndWhereItCameFrom() {
        assertThat(report.lines())
                .contains(
                        "| single | alone | jedis | 1,200 | 120 | 1.20x | 41 | 120 | 1,900 | 2.00 |",
                        "| single | alone | redisson | 6 | 4% | 5,000 | del 1.00, evalsha 2.00 |",
                        "- Command: ./holdfast bench",
                        "- Hardware: Sample CPU, 2 cores, 8 GiB, Linux amd64");
    }

    @Test
    void aMissedGoalIsShownAsMeasuredAndAnUnmeasuredOneIsLeftOut() {
        assertThat(report).contains("| single | alone | 1.50x | 1.20x |").doesNotContain("3.00x");
    }

    @Test
    void admitsToFailedAndMissingCells() {
        assertThat(report).contains("| single +0.5ms | alone | jedis | failed |", "it has 3 of its 4 cells");
    }

    @Test
    void warnsOnlyIfTheRivalWasStillBeingCompiled() {
        BenchRow warm = results.benchmarks().cells().get(1);
        Figures was = warm.figures();
        Figures compiling =
                new Figures(was.operationsPerSecond(), was.error(), was.acquireMicros(), 3, was.commands(), 10, 0.8);

        assertThat(BenchTables.coldBaseline(List.of(warm))).isEmpty();
        assertThat(BenchTables.coldBaseline(List.of(BenchRow.measured("jedis", warm.setting(), compiling))))
                .isEmpty();
        assertThat(BenchTables.coldBaseline(List.of(BenchRow.measured("redisson", warm.setting(), compiling))))
                .hasValueSatisfying(warning -> assertThat(warning).contains("not fully warm in 1 of"));
    }

    @Test
    void textFromARunStaysText() {
        assertThat(report).contains("| a \\| b \\# \\<script\\> \\[x\\](http\\://y) \\`z\\` |\n");
    }

    @Test
    void theMatrixHasALegendAndEvidenceForEachFailingCell() {
        assertThat(report.lines())
                .containsSubsequence(
                        "| scenario | topology | jedis | v1 |",
                        "| race | single | safe | broken |",
                        "| failover (+) | master-replica | broken (!) | - |",
                        "| broken | a criterion was not met |",
                        "| race | single | v1 | broken | mutual-exclusion | a and b overlapped for 12 ms |");
        assertThat(report).doesNotContain("200 holds");
    }

    @Test
    void citesOnlyThePartsThatExist() {
        assertThat(report).contains("| passed | 42 | 600 | 123,456 | 78 | 0 |");
        assertThat(MarkdownReport.render(Results.NONE.with(results.chaos()), Optional.empty()))
                .contains("## Faults")
                .doesNotContain("## Speed", "soak.json");
    }

    @Test
    void terminalColumnsLineUp() {
        assertThat(BenchTables.figures(results.benchmarks().cells().subList(0, 2))
                        .toText())
                .isEqualTo("""
                        topology  workload  candidate  ops/s  error  vs redisson  p50 us  p99 us  p99.9 us  cmds/op
                        single    alone     jedis      1,200    120        1.20x      41     120     1,900     2.00
                        single    alone     redisson   1,000    100        1.00x      41     120     1,900     3.00
                        """);
    }
}
