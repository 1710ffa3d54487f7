package io.holdfast.bench.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.holdfast.BackendOptions;
import io.holdfast.bench.results.LocalDetails;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.SoakResults;
import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.soak.Soak;
import io.holdfast.chaos.soak.SoakPlan;
import io.holdfast.chaos.soak.SoakSummary;
import io.holdfast.cli.support.BadInput;
import io.holdfast.cli.support.Escapes;
import io.holdfast.internal.util.Checks;
import io.holdfast.internal.util.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "soak",
        description = {
            "Keeps Holdfast's backends contending in several JVMs while random faults strike.",
            "Exits with 1 on a violation, or if the rig fails. It runs jedis, lettuce and redisson-adapter, not rivals."
        })
final class SoakCommand implements Callable<Integer> {
    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Chooses the faults and the calls (default: a random one, which is printed).")
    private @Nullable String seed;

    @Option(
            names = "--minutes",
            paramLabel = "M",
            description = "The time under faults, such as 30, 0.5 or 2h (default: ${DEFAULT-VALUE}).")
    private String minutes = "5";

    @Option(
            names = "--recovery-grace",
            paramLabel = "DURATION",
            description =
                    "The clients' recovery grace, such as 3s (default: the library's). 0 turns recovery off, and the soak then finds two holders.")
    private @Nullable String recoveryGrace;

    @Mixin
    private CellOptions filters = new CellOptions();

    @Mixin
    private RefusedRedisOption noOwnRedis = new RefusedRedisOption();

    @Mixin
    private RedisConfOption redisConf = new RedisConfOption();

    @Mixin
    private OutOption out = new OutOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        noOwnRedis.check();
        SoakPlan plan = new SoakPlan(
                seed(), TimeOptions.MINUTES.parse(minutes), backends(), filters.layouts(), recoveryGrace());
        try (Output output = out.open(redisConf.apply())) {
            SoakSummary summary = Soak.run(
                            plan,
                            output.folder().histories().loose(),
                            line -> output.progress().println(Escapes.line(line)))
                    .withProblems(LocalDetails::removeFrom);
            output.save(new SoakResults(
                    Results.FORMAT_VERSION,
                    output.run(),
                    summary.seed(),
                    summary.seconds(),
                    summary.acquisitions(),
                    summary.faults(),
                    summary.violations(),
                    summary.passed(),
                    new ObjectMapper().valueToTree(summary.details())));
            summary.failures().forEach(failure -> output.tables().println(Escapes.line(failure)));
            output.tables().println(summary.outcome());
            return output.finish(ResultsFolder.SOAK, summary.passed());
        }
    }

    private long seed() {
        if (seed == null) {
            return ThreadLocalRandom.current().nextInt(1_000_000_000);
        }
        try {
            return Long.parseLong(seed.strip());
        } catch (NumberFormatException notWhole) {
            throw new BadInput(
                    "Cannot use " + Text.quote(seed) + " for --seed. It takes a whole number of up to 18 digits.");
        }
    }

    private Duration recoveryGrace() {
        if (recoveryGrace == null) {
            return BackendOptions.defaults().recoveryGrace();
        }
        Duration grace = TimeOptions.RECOVERY_GRACE.parse(recoveryGrace);
        try {
            return Checks.recoveryGrace(grace);
        } catch (IllegalArgumentException tooShort) {
            throw TimeOptions.RECOVERY_GRACE.refusal(recoveryGrace);
        }
    }

    private List<String> backends() {
        List<Candidate> ours =
                SoakPlan.backendIds().stream().map(Candidates::byId).toList();
        return filters.candidates(ours, ours).stream().map(Candidate::id).toList();
    }
}
