package io.holdfast.bench.cli;

import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.candidates.Candidates;
import io.holdfast.chaos.ChaosPlan;
import io.holdfast.chaos.scenario.Scenarios;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "compare",
        description = "Runs a selection of benchmarks and faults, in under 10 minutes, and writes a report.")
final class CompareCommand implements Callable<Integer> {
    @Option(names = "--full", description = "The full set of benchmarks, and the whole fault matrix.")
    private boolean full;

    @Mixin
    private OutOption out = new OutOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        BenchPlan benchmarks = full ? Selections.full() : Selections.quick();
        ChaosPlan faults = full ? ChaosPlan.of(Candidates.all(), Scenarios.all()) : ChaosPlan.quick();
        Output output = out.open();
        boolean measured = benchmarks.run(output, faults.estimate());
        boolean promisesKept = new ChaosRun(faults, output).play();
        return output.finish(ResultsFolder.RESULTS, measured && promisesKept);
    }
}
