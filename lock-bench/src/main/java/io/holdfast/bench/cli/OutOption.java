package io.holdfast.bench.cli;

import io.holdfast.bench.report.SafeText;
import io.holdfast.bench.results.Environment;
import io.holdfast.cli.support.BadInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --out} option of every command that writes results. */
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class OutOption {
    private static final String NAME = "--out";

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = NAME,
            paramLabel = "DIR",
            defaultValue = "target/report",
            description = "The folder for the results (default: ${DEFAULT-VALUE}).")
    private String typed;

    /** Call this once the other arguments are known to be good: it creates the folder. */
    Output open(Environment.Source environment) throws IOException {
        if (typed.isBlank()) {
            throw new BadInput(NAME + " needs the name of a folder.");
        }
        CommandLine line = command.commandLine();
        List<String> arguments = command.root().commandLine().getParseResult().originalArgs();
        return Output.open(TypedPaths.of(typed), recorded(arguments), environment, line.getOut(), line.getErr());
    }

    /** The command as it can be typed again, without a server's URI or any folder that lies outside the current one. */
    static String recorded(List<String> arguments) {
        List<String> words = new ArrayList<>(List.of("./holdfast"));
        String option = "";
        for (String argument : arguments) {
            if (!argument.startsWith("--")) {
                words.add(SafeText.shellWord(published(option, argument)));
                continue;
            }
            String[] parts = argument.split("=", 2);
            option = parts[0];
            words.add(SafeText.shellWord(option)
                    + (parts.length == 1 ? "" : "=" + SafeText.shellWord(published(option, parts[1]))));
        }
        return String.join(" ", words);
    }

    private static String published(String option, String value) {
        return switch (option) {
            case NAME -> anonymous(value);
            case AddOption.NAME, RedisConfOption.NAME -> TypedPaths.published(TypedPaths.of(value));
            case OwnRedisOption.NAME -> "URI";
            default -> value;
        };
    }

    private static String anonymous(String folder) {
        Path path = Path.of(folder).normalize();
        return path.isAbsolute() || path.startsWith("..") || path.startsWith("~") ? "DIR" : folder;
    }
}
