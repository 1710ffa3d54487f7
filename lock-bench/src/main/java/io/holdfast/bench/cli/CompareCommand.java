package io.holdfast.bench.cli;

import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.ChaosPlan;
import io.holdfast.chaos.scenario.Scenarios;
import io.holdfast.cli.support.BadInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "compare",
        description = "Runs a selection of benchmarks and faults, in under 10 minutes, and writes a report.")
final class CompareCommand implements Callable<Integer> {
    @Option(names = "--full", description = "The full set of benchmarks, and the whole fault matrix: about an hour.")
    private boolean full;

    @Option(
            names = "--part",
            arity = "1..*",
            paramLabel = "NAME",
            description = "Measures only these parts of the full set, and keeps the rest of the folder: a workload on"
                    + " one server, another topology, delay, threads, clients, held or awaited.")
    private List<String> parts = new ArrayList<>();

    @Mixin
    private EffortOptions effort = new EffortOptions();

    @Mixin
    private AddOption add = new AddOption();

    @Mixin
    private RefusedRedisOption noOwnRedis = new RefusedRedisOption();

    @Mixin
    private ResumeOption resume = new ResumeOption();

    @Mixin
    private RedisConfOption redisConf = new RedisConfOption();

    @Mixin
    private OutOption out = new OutOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        noOwnRedis.check();
        AddedLocks added = add.locks();
        BenchPlan benchmarks = effort.applyTo(full || !parts.isEmpty() ? ComparePlans.full() : ComparePlans.quick())
                .with(added.all());
        if (!parts.isEmpty()) {
            List<String> chosen = new ChoiceOption<>("--part", benchmarks.parts(), Function.identity()).select(parts);
            StoreCheck stores = StoreCheck.of(benchmarks.cells(), List.of());
            try (Output output = out.open(redisConf.apply())) {
                if (output.folder().results().benchmarkRuns().stream().anyMatch(output::hasOtherRedisSettings)) {
                    throw new BadInput(
                            "The folder has benchmarks with other settings of Redis, which --part must not mix with"
                                    + " its own. Give the same " + RedisConfOption.NAME
                                    + ", or choose another folder.");
                }
                Checkpoint checkpoint = resume.open(
                        output,
                        output.run(),
                        ResumeConditions.of(
                                output.run().environment(),
                                benchmarks.only(chosen).jobs(),
                                List.of()),
                        added,
                        stores);
                boolean measured = new BenchRun(stores.available(benchmarks), output, checkpoint).measureParts(chosen);
                checkpoint.discard();
                return output.finish(ResultsFolder.RESULTS, measured);
            }
        }
        ChaosPlan faults =
                (full ? ChaosPlan.of(Candidates.all(), Scenarios.all()) : ChaosPlan.quick()).with(added.all());
        StoreCheck stores = StoreCheck.of(benchmarks.cells(), faults.trials());
        try (Output output = out.open(redisConf.apply())) {
            Checkpoint checkpoint = resume.open(
                    output,
                    output.run(),
                    ResumeConditions.of(output.run().environment(), benchmarks.jobs(), faults.trials()),
                    added,
                    stores);
            boolean measured =
                    new BenchRun(stores.available(benchmarks), output, checkpoint).measure(faults.estimate());
            boolean promisesKept = new ChaosRun(stores.available(faults), output, checkpoint).play(FailOn.NOTHING);
            checkpoint.discard();
            return output.finish(ResultsFolder.RESULTS, measured && promisesKept);
        }
    }
}
