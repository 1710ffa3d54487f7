package io.holdfast.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Sample;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.SoakResults;
import io.holdfast.bench.results.Variation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static Results results;
    private static String report;

    @BeforeAll
    static void render(@TempDir Path temp) throws IOException {
        ResultsFolder folder = Sample.copyTo(temp);
        results = folder.results();
        report = markdown(results, folder.soak());
    }

    private static String markdown(Results results, Optional<SoakResults> soak) {
        return MarkdownPage.of("Summary", Outline.of(results, soak))
                + MarkdownPage.of("Details", DetailsOutline.of(results, soak));
    }

    @Test
    void givesEachFigureAndWhereItCameFrom() {
        assertThat(report.lines())
                .contains(
                        "| single | alone | jedis | 1,200 | 120 | RWTLA | 1 of 2 | 1.20x | 41 | 120 | 1,900 | 2.00 |",
                        "| single | alone | redisson | 6 | 4% | 5,000 | del 1.00, evalsha 2.00 |",
                        "- Command: ./holdfast bench",
                        "- Hardware: Sample CPU, 2 cores, 8 GiB, Linux amd64");
    }

    @Test
    void admitsToFailedAndMissingCells() {
        assertThat(report)
                .contains(
                        "| single +0.5ms | alone | jedis | failed |",
                        "it has 3 of its 4 cells",
                        "2 forks of its cells",
                        "lack 1 of the benchmarks' cells, in which Holdfast jedis failed");
    }

    @Test
    void warnsOnlyIfTheRivalWasStillBeingCompiled() {
        BenchRow warm = results.benchmarks().cells().get(1);
        Figures was = warm.figures();
        Figures compiling = new Figures(
                was.operationsPerSecond(),
                was.error(),
                was.acquireMicros(),
                3.0,
                was.commands(),
                10,
                0.8,
                null,
                null,
                null,
                null,
                null);

        assertThat(BenchTables.coldBaseline(List.of(warm))).isEmpty();
        assertThat(BenchTables.coldBaseline(List.of(BenchRow.measured("jedis", warm.setting(), compiling))))
                .isEmpty();
        assertThat(BenchTables.coldBaseline(List.of(BenchRow.measured("redisson", warm.setting(), compiling))))
                .hasValueSatisfying(warning -> assertThat(warning).contains("not fully warm in 1 of"));
    }

    @Test
    void aHierarchyIsComparedWithItsOwnCandidateUnderOneLockAndALackIsExplained() {
        Results.Benchmarks sample = results.benchmarks();
        List<BenchRow> rows = BenchRow.withRatios(List.of(
                stockRow("lettuce", Workload.ONE_LOCK, 100),
                stockRow("jedis", Workload.HIERARCHY, 1200),
                stockRow("jedis", Workload.ONE_LOCK, 200),
                BenchRow.lacking("redisson", Setting.plain("single", "hierarchy"), "It has none.")));

        String text = markdown(
                results.with(new Results.Benchmarks(sample.run(), null, sample.method(), null, null, 4, null, rows)),
                Optional.empty());

        assertThat(text)
                .contains(
                        "| single | hierarchy | jedis | 1,200 | 6.00x | 9 | 10 | 4,000 | 1,500,000 |",
                        "| single | one-lock | jedis | 200 | - | 9 |",
                        "| single | hierarchy | redisson | no such lock | - |",
                        "| single | hierarchy | redisson | It has none. |")
                .doesNotContain("Cells that failed");
    }

    @Test
    void aVariedCellIsNamedAndComparedOnlyWithItsLike() {
        Results.Benchmarks sample = results.benchmarks();
        Setting varied = new Setting("single", "hot-threads", 0, new Variation(64, 0, 1000, 0, 0, 0));
        Figures.Latency latency = new Figures.Latency(1, 2, 3, 4);
        List<Figures.Arrivals> arrivals = List.of(new Figures.Arrivals(500, 7, new Figures.Latency(10, 20, 30, 40)));
        Figures figures = new Figures(
                900, 1, latency, null, Map.of(), 10, 0, null, new Figures.Cost(null, 4096, 0.5), arrivals, null, null);
        List<BenchRow> rows = BenchRow.withRatios(List.of(
                BenchRow.measured("zookeeper", varied, figures),
                BenchRow.measured("redisson", Setting.plain("single", "hot-threads"), figures)));

        String text = markdown(
                results.with(new Results.Benchmarks(
                        sample.run(), null, sample.method(), Map.of("zookeeper", "Much."), null, 2, null, rows)),
                Optional.empty());

        String cell = "| single | hot-threads (threads 64, work us 1000) | zookeeper |";
        assertThat(text.lines())
                .contains(
                        "| zookeeper | Much. |",
                        cell + " 900 | 1 | - | - | - | 1 | 2 | 3 | - |",
                        cell + " - | 4,096 | 0.50 | - | - |",
                        cell + " 500 | 10 | 20 | 30 | 7 |");
    }

    private static BenchRow stockRow(String candidate, Workload workload, double perSecond) {
        Figures.Latency latency = new Figures.Latency(1, 2, 3, 4);
        Figures.Counts counts = new Figures.Counts(9, 10, 4_000, 1_500_000);
        return BenchRow.measured(
                candidate,
                Setting.plain("single", workload.id()),
                new Figures(perSecond, 1, latency, 2.0, Map.of(), 10, 0, counts, null, null, null, null));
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
                        "| race | single | v1 | broken | - | - | mutual-exclusion | a and b overlapped for 12 ms |");
        assertThat(report).doesNotContain("200 holds");
    }

    @Test
    void citesOnlyThePartsThatExist() {
        assertThat(report)
                .contains("passed with seed 42: 0 violations in 123,456 acquisitions, under 78 faults in 600 s.");
        assertThat(markdown(Results.NONE.with(results.chaos()), Optional.empty()))
                .contains("## Faults")
                .doesNotContain("## Speed", "soak.json");
    }

    @Test
    void terminalColumnsLineUp() {
        assertThat(BenchTables.figures(results.benchmarks().cells().subList(0, 2), Map.of("jedis", "RWTLA"))
                        .toText())
                .isEqualTo("""
                        topology  workload  candidate  ops/s  error  guarantees  steady  vs redisson  p50 us  p99 us  p99.9 us  cmds/op
                        single    alone     jedis      1,200    120       RWTLA  1 of 2        1.20x      41     120     1,900     2.00
                        single    alone     redisson   1,000    100           -       -        1.00x      41     120     1,900     3.00
                        """);
    }
}
