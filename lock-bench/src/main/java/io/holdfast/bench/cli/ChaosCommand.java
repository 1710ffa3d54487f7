package io.holdfast.bench.cli;

import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.ChaosPlan;
import io.holdfast.chaos.ChaosTrial;
import io.holdfast.chaos.scenario.Scenario;
import io.holdfast.chaos.scenario.Scenarios;
import io.holdfast.cli.support.BadInput;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "chaos",
        description = {
            "Puts each lock through each fault, and prints the matrix of verdicts.",
            "Exits with 1 if a Holdfast backend breaks a promise, all cells of a lock are unknown, or the rig fails."
                    + " Filters can be repeated, or take a list with commas."
        })
final class ChaosCommand implements Callable<Integer> {
    @Mixin
    private CellOptions filters = new CellOptions();

    @Option(
            names = "--scenario",
            arity = "1..*",
            paramLabel = "NAME",
            description = "The faults to play, such as race, holder-crash or failover (default: all).")
    private List<String> scenarios = new ArrayList<>();

    @Option(
            names = "--parallel",
            paramLabel = "N",
            description = "How many cells run at once (default: by the number of cores).")
    private @Nullable Integer parallel;

    @Option(
            names = FailOn.NAME,
            arity = "1..*",
            paramLabel = "VERDICT",
            description = "Also exits with 1 if a lock other than the control is broken, or has another of these"
                    + " verdicts that you name: fenced, unavailable, unknown.")
    private List<String> failOn = new ArrayList<>();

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
        FailOn gate = FailOn.parse(failOn);
        ChaosPlan plan = plan();
        StoreCheck stores = StoreCheck.of(List.of(), plan.trials());
        try (Output output = out.open(redisConf.apply())) {
            Checkpoint checkpoint = resume.open(
                    output,
                    output.run(),
                    ResumeConditions.of(output.run().environment(), List.of(), plan.trials()),
                    add.locks(),
                    stores);
            boolean passed = new ChaosRun(stores.available(plan), output, checkpoint).play(gate);
            checkpoint.discard();
            return output.finish(ResultsFolder.RESULTS, passed);
        }
    }

    private ChaosPlan plan() throws IOException, InterruptedException {
        List<Scenario> chosen = new ChoiceOption<>("--scenario", Scenarios.all(), Scenario::id).select(scenarios);
        List<Layout> layouts = filters.layouts();
        List<Candidate> known = new ArrayList<>(Candidates.all());
        known.add(Candidates.control());
        List<Candidate> candidates = filters.candidates(known, known, add.locks());
        ChaosPlan plan = ChaosPlan.of(
                candidates,
                chosen.stream().filter(each -> layouts.contains(each.layout())).toList());
        if (plan.trials().isEmpty()) {
            Scenario first = chosen.get(0);
            throw new BadInput("Nothing to run: " + first.id() + " is played on "
                    + first.layout().id() + ", which --topology leaves out.");
        }
        if (plan.trials().stream().noneMatch(trial -> trial.isApplicable() && candidates.contains(trial.candidate()))) {
            ChaosTrial first = plan.trials().get(0);
            throw new BadInput("Nothing to run: " + first.scenario().id() + " does not apply to "
                    + first.candidate().id() + " ("
                    + first.scenario().whyNotApplicable(first.candidate()).orElseThrow() + ").");
        }
        if (parallel != null && parallel < 1) {
            throw new BadInput("Cannot use " + parallel + " for --parallel. It takes 1 or more.");
        }
        return parallel == null ? plan : plan.withParallelism(parallel);
    }
}
