package io.holdfast.bench.cli;

import io.holdfast.bench.diff.Diff;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.cli.Exit;
import io.holdfast.cli.support.BadInput;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "diff",
        description = "Shows the verdicts that changed between two results, and the speed changes beyond the error.")
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class DiffCommand implements Callable<Integer> {
    private static final String SLOWER = "slower";
    private static final String MISSING = "missing";

    @Spec
    private CommandSpec command;

    @Parameters(index = "0", paramLabel = "A", description = "The earlier results.json, or its folder.")
    private String earlier;

    @Parameters(index = "1", paramLabel = "B", description = "The later one.")
    private String later;

    @Option(names = "--candidate", paramLabel = "NAME", description = "Compares only these locks (default: all).")
    private List<String> candidates = new ArrayList<>();

    @Option(
            names = FailOn.NAME,
            paramLabel = "CHANGE",
            description = "Exits with 1 if a cell became broken, fenced, unavailable or unknown (worse: any of these),"
                    + " became slower, or is missing from B. Takes a list with commas.")
    private List<String> failOn = new ArrayList<>();

    @Override
    public Integer call() {
        FailOn gate = FailOn.parse(failOn, FailOn.WORSE, SLOWER, MISSING);
        Results before = read(earlier);
        Results after = read(later);
        List<String> known = Stream.of(before, after)
                .flatMap(DiffCommand::candidatesOf)
                .distinct()
                .toList();
        Diff diff = new Diff(
                before, after, new ChoiceOption<>("--candidate", known, Function.identity()).select(candidates));
        command.commandLine().getOut().print(diff.toText());
        command.commandLine().getOut().flush();
        requireComparable(gate, diff, after);
        List<String> failures = new ArrayList<>();
        count(failures, diff.worsenedTo(gate.verdicts()), "with a worse verdict");
        count(failures, gate.has(SLOWER) ? diff.slower() : 0, SLOWER);
        count(failures, gate.has(MISSING) ? diff.missing() : 0, "missing from B");
        if (!failures.isEmpty()) {
            command.commandLine()
                    .getErr()
                    .println("Failed by " + FailOn.NAME + ": " + String.join(", ", failures) + ".");
        }
        return Exit.of(failures.isEmpty());
    }

    /** A gate that had nothing to look at must not pass. */
    private static void requireComparable(FailOn gate, Diff diff, Results after) {
        Results.Chaos faults = after.chaos();
        Results.Benchmarks benchmarks = after.benchmarks();
        if (!gate.verdicts().isEmpty()) {
            require(
                    diff.hasVerdictsToJudge(),
                    "verdicts: the two have no cell of the fault matrix in common, but for the control's and those"
                            + " that are not applicable");
            require(
                    faults != null && faults.cells().size() >= faults.planned(),
                    "verdicts: the run of B was cut short");
        }
        if (gate.has(SLOWER)) {
            require(diff.hasCommonBenchmarks(), "speed: the two have no benchmark cell in common");
            require(
                    benchmarks != null && benchmarks.cells().size() >= benchmarks.planned(),
                    "speed: the run of B was cut short");
            require(
                    !diff.isOtherHardware(),
                    "speed: the two ran on different machines or servers. Measure both on one");
        }
    }

    private static void require(boolean met, String otherwise) {
        if (!met) {
            throw new BadInput(FailOn.NAME + " cannot judge " + otherwise + ".");
        }
    }

    private static void count(List<String> failures, long cells, String how) {
        if (cells > 0) {
            failures.add(cells + (cells == 1 ? " cell " : " cells ") + how);
        }
    }

    private static Results read(String typed) {
        if (typed.isBlank()) {
            throw new BadInput("Name two results.json files, or their folders.");
        }
        try {
            return ResultsFolder.readResults(TypedPaths.of(typed));
        } catch (IOException | InvalidPathException e) {
            throw new BadInput(String.valueOf(e.getMessage()));
        }
    }

    private static Stream<String> candidatesOf(Results results) {
        return Stream.concat(
                Stream.ofNullable(results.chaos())
                        .flatMap(part -> part.cells().stream())
                        .map(ChaosRow::candidate),
                Stream.ofNullable(results.benchmarks())
                        .flatMap(part -> part.cells().stream())
                        .map(BenchRow::candidate));
    }
}
