package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.measure.Job;
import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.Sample;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.StoreInfo;
import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.scenario.Scenario;
import io.holdfast.chaos.scenario.Scenarios;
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
                List.of("hot-clients --clients 1,3 --rate 200,600", "many-names --awaited 10000")) {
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

        List<ChaosRow> faults = Scenarios.all().stream()
                .flatMap(scenario -> Candidates.all().stream().map(candidate -> row(scenario, candidate)))
                .toList();
        Run withStores = new Run("./holdfast chaos", "2026-01-01", Environment.withRedis("Redis 7"))
                .withStores(List.of(
                        new StoreInfo("etcd", List.of("etcd"), "3.4", "It syncs its log.", null),
                        new StoreInfo("Consul", List.of("consul"), null, null, "Left out consul.")));
        folder.save(folder.results().with(new Results.Chaos(withStores, Map.of(), Map.of(), faults.size(), faults)));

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
                .containsSubsequence(
                        "\n## Answers\n", "\n## Faults\n", "\n### orders\n", "\n### fresh-names\n", "\n## Speed\n")
                .contains(
                        "Cost under these faults",
                        "| etcd 3.4 | It syncs its log. | etcd |",
                        "Left out consul.",
                        "| jetcd ")
                .doesNotContain("NaN", "Infinity")
                .satisfies(text -> assertThat(text.lines().count()).as("lines").isLessThan(230));
        assertThat(out.resolve("details.md"))
                .content()
                .contains("It hung (log: logs/hung.log)", "It gave way", "safe (d)", "### What the faults cost")
                .doesNotContain("NaN", "Infinity");
    }

    private ChaosRow row(Scenario scenario, Candidate candidate) {
        boolean applies = scenario.whyNotApplicable(candidate).isEmpty();
        List<String> verdicts = List.of("safe", "safe", "safe", "safe", "safe", "fenced", "unavailable", "broken");
        ChaosRow.Cost cost = new ChaosRow.Cost(
                random.nextBoolean() ? null : Long.valueOf(random.nextInt(20_000)),
                random.nextBoolean(),
                random.nextBoolean() ? null : List.of("kept", "warned", "lost").get(random.nextInt(3)));
        return new ChaosRow(
                candidate.id(),
                scenario.id(),
                scenario.layout().id(),
                applies ? verdicts.get(random.nextInt(verdicts.size())) : "not-applicable",
                null,
                "",
                null,
                null,
                null,
                null,
                applies ? cost : null,
                applies && candidate.store().isPresent() ? "It syncs its log." : null,
                null,
                true,
                false,
                false);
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
            case 11 -> BenchRow.failed(candidate, setting, "It hung").withLog("logs/hung.log");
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
                List.of(Workload.ORDERS, Workload.FRESH_NAMES)
                                .contains(job.cell().workload())
                        ? service(job, perSecond)
                        : null);
    }

    private Figures.Service service(Job job, double perSecond) {
        return new Figures.Service(
                random.nextInt(3),
                job.effort().forks() > 1 ? Double.valueOf(500) : null,
                job.effort().searches() > 0 ? new Figures.HighestRate(50_000, perSecond, 10, 1) : null);
    }

    private Figures.Latency latency() {
        double median = Math.pow(10, 2 + 3 * random.nextDouble());
        return new Figures.Latency(median, 6 * median, 20 * median, 1000);
    }
}
