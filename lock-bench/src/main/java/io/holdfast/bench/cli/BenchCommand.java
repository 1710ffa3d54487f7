package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Job;
import io.holdfast.bench.measure.OwnRedis;
import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.report.BenchTables;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.Candidates;
import io.holdfast.cli.support.BadInput;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "bench",
        description = {
            "Measures throughput, acquire latency and Redis commands per operation.",
            "By default it runs jedis, lettuce, redisson-adapter and redisson; any other candidate may be named."
                    + " Filters can be repeated, or take a list with commas."
        })
final class BenchCommand implements Callable<Integer> {
    private static final int MAX_FORKS = 100;

    @Mixin
    private CellOptions filters = new CellOptions();

    @Option(
            names = "--workload",
            arity = "1..*",
            paramLabel = "NAME",
            description = "alone, many-names, hot-clients, hot-threads, orders, fresh-names, reentry, read-mostly or"
                    + " hierarchy (default: all).")
    private List<String> workloads = new ArrayList<>();

    @Option(
            names = "--rtt",
            arity = "1..*",
            paramLabel = "TIME",
            description = "Delay added to each round trip, such as 500us or 1ms; a bare number is in ms (default: 0).")
    private List<String> rtts = new ArrayList<>();

    @Mixin
    private VariationOptions variation = new VariationOptions();

    @Mixin
    private TrafficOptions traffic = new TrafficOptions();

    @Mixin
    private EffortOptions times = new EffortOptions();

    @Option(names = "--forks", paramLabel = "N", description = "JVMs for each candidate (default: ${DEFAULT-VALUE}).")
    private int forks = Effort.FULL.forks();

    @Mixin
    private AddOption add = new AddOption();

    @Mixin
    private OwnRedisOption redis = new OwnRedisOption();

    @Mixin
    private ResumeOption resume = new ResumeOption();

    @Mixin
    private RedisConfOption redisConf = new RedisConfOption();

    @Mixin
    private OutOption out = new OutOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        BenchPlan plan = plan(add.locks());
        if (redis.isGiven()) {
            return measureOn(redis.server(), plan);
        }
        StoreCheck stores = StoreCheck.of(plan.cells(), List.of());
        try (Output output = out.open(redisConf.apply())) {
            Checkpoint checkpoint = resume.open(output, output.run(), conditions(output, plan), add.locks(), stores);
            boolean passed = new BenchRun(stores.available(plan), output, checkpoint).measure(Duration.ZERO);
            checkpoint.discard();
            return output.finish(ResultsFolder.RESULTS, passed);
        }
    }

    private int measureOn(OwnRedis server, BenchPlan plan) throws IOException, InterruptedException {
        if (redisConf.isGiven()) {
            throw new BadInput(
                    RedisConfOption.NAME + " is for servers that the rig starts. It never reconfigures one of yours.");
        }
        plan.cells().forEach(OwnRedisOption::requirePossible);
        String version = OwnRedisOption.examine(server);
        try (Output output = out.open(() -> Environment.withRedis(version))) {
            Checkpoint checkpoint = resume.open(
                    output,
                    output.run().onOwnRedis(),
                    conditions(output, plan).with("the server", server.toString()),
                    add.locks(),
                    new StoreCheck(List.of()));
            boolean passed = new BenchRun(plan, output, checkpoint).measureOn(server);
            checkpoint.discard();
            return output.finish(ResultsFolder.RESULTS, passed);
        }
    }

    private static ResumeConditions conditions(Output output, BenchPlan plan) throws IOException {
        return ResumeConditions.of(output.run().environment(), plan.jobs(), List.of());
    }

    private List<Layout> layouts() {
        if (!redis.isGiven()) {
            return filters.layouts();
        }
        if (variation.variations().stream().anyMatch(each -> each.frozen() > 0)) {
            throw new BadInput("--frozen stops servers, which is never done to one of yours.");
        }
        List<Layout> chosen = filters.layouts(List.of(Layout.SINGLE));
        OwnRedisOption.requireSingle(chosen);
        return chosen;
    }

    BenchPlan plan(AddedLocks added) {
        List<Candidate> candidates = filters.candidates(Candidates.withVariants(), defaultCandidates(), added);
        List<Layout> layouts = layouts();
        List<Cell> cells = Cell.combine(
                candidates,
                layouts,
                new ChoiceOption<>("--workload", Workload.choices(), Workload::id).select(workloads),
                TimeOptions.parseAll(TimeOptions.RTT, rtts));
        if (cells.isEmpty()) {
            throw new BadInput("Nothing to measure: "
                    + candidates.stream().map(Candidate::id).collect(Collectors.joining(", ")) + " cannot run on "
                    + layouts.stream().map(Layout::id).collect(Collectors.joining(", ")) + ".");
        }
        List<Cell> varied = Cell.vary(cells, variation.variations());
        if (varied.isEmpty()) {
            throw new BadInput("Nothing to measure: " + VariationOptions.SCOPE);
        }
        if (varied.stream().allMatch(cell -> cell.lack().isPresent())) {
            Cell first = varied.get(0);
            throw new BadInput("Nothing to measure: " + first.candidate().id() + " cannot run "
                    + BenchTables.load(first.setting()) + ". " + first.lack().orElseThrow());
        }
        Effort effort = effort();
        return times.applyTo(new BenchPlan(
                traffic.applyTo(varied).stream()
                        .map(cell -> new Job(cell, effort.suitedTo(cell)))
                        .toList(),
                effort));
    }

    private static List<Candidate> defaultCandidates() {
        return Stream.of("jedis", "lettuce", "redisson-adapter", "redisson")
                .map(Candidates::byId)
                .toList();
    }

    private Effort effort() {
        if (forks < 1 || forks > MAX_FORKS) {
            throw new BadInput("Cannot use " + forks + " for --forks. It takes 1 to " + MAX_FORKS + ".");
        }
        return Effort.FULL.withForks(forks).withRates(traffic.rates()).withSearches(forks, traffic.p99());
    }
}
