package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.measure.Job;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Sample;
import io.holdfast.bench.results.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The full set takes too long to be measured here, so its cells get invented figures. */
class FullReportTest {
    private final Random random = new Random(7);

    @TempDir
    Path out;

    @Test
    void everyCellOfTheFullSetIsDrawnThoughSomeFailOrGiveWayOrCountNothing() throws IOException {
        BenchPlan plan = ComparePlans.full();
        List<BenchRow> rows = new ArrayList<>();
        plan.jobs().forEach(job -> rows.add(row(job, rows.size())));
        for (String beyondTheFullSet :
                List.of("hot-clients --clients 1,3,32 --rate 200,600", "many-names --awaited 10,1000,10000")) {
            String typed = "--candidate jedis,redisson --topology single --workload " + beyondTheFullSet;
            CommandLine.populateCommand(new BenchCommand(), typed.split(" "))
                    .plan(new AddedLocks(Map.of()))
                    .jobs()
                    .forEach(job -> rows.add(row(job, rows.size())));
        }
        ResultsFolder folder = Sample.copyTo(out);
        Results sample = folder.results();
        folder.save(sample.with(new Results.Benchmarks(
                sample.benchmarks().run(),
                null,
                plan.method(),
                null,
                null,
                rows.size(),
                null,
                BenchRow.withRatios(rows))));

        Invocation run = Invocation.of("report", out.toString());

        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(out.resolve("charts").toFile().list())
                .contains(
                        "headline.svg",
                        "matrix.svg",
                        "latency-hot-threads-on-single.svg",
                        "cost-many-names-on-single.svg",
                        "arrivals-hot-clients-clients-3-on-single.svg",
                        "throughput-many-names-on-five-master.svg",
                        "scaling-hot-clients-on-single-by-clients.svg",
                        "scaling-cost-many-names-on-single-by-awaited-names.svg");
        assertThat(out.resolve("report.md"))
                .content()
                .contains("\n## Speed\n", "\n## Faults\n", "It hung", "It gave way")
                .doesNotContain("NaN", "Infinity");
    }

    private BenchRow row(Job job, int number) {
        String candidate = job.cell().candidate().id();
        Setting setting = job.cell().setting();
        if (job.cell().lack().isPresent()) {
            return BenchRow.lacking(candidate, setting, job.cell().lack().get());
        }
        if (setting.variationOrNone().awaited() >= 10_000) {
            return BenchRow.overloaded(candidate, setting, number % 2 == 0 ? null : figures(job, 0), "It gave way");
        }
        return switch (number % 29) {
            case 11 -> BenchRow.failed(candidate, setting, "It hung");
            case 3 -> BenchRow.measured(candidate, setting, figures(job, 0));
            default -> BenchRow.measured(candidate, setting, figures(job, Math.pow(10, 2.5 + 2 * random.nextDouble())));
        };
    }

    private Figures figures(Job job, double perSecond) {
        boolean onRedis = !job.cell().candidate().id().equals("zookeeper");
        return new Figures(
                perSecond,
                perSecond * random.nextDouble() / 3,
                latency(),
                onRedis ? 2.0 : null,
                Map.of(),
                10,
                0.1,
                job.cell().workload().hasCounts() ? new Figures.Counts(4, 5, 900, 4000) : null,
                new Figures.Cost(onRedis ? 500 * random.nextDouble() : null, 4096, random.nextDouble()),
                job.effort().rates().stream()
                        .map(rate -> new Figures.Arrivals(rate, 0, latency()))
                        .toList(),
                Collections.nCopies(job.effort().forks(), new Figures.Fork(List.of(perSecond), 5, true, 0.1)),
                null);
    }

    private Figures.Latency latency() {
        double median = Math.pow(10, 2 + 3 * random.nextDouble());
        return new Figures.Latency(median, 6 * median, 20 * median, 1000);
    }
}
