package io.holdfast.bench.cli;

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
    Output open() throws IOException {
        if (typed.isBlank()) {
            throw new BadInput(NAME + " needs the name of a folder.");
        }
        // A shell leaves the tilde of --out=~/x alone.
        Path path =
                typed.startsWith("~/") ? Path.of(System.getProperty("user.home"), typed.substring(2)) : Path.of(typed);
        CommandLine line = command.commandLine();
        List<String> arguments = command.root().commandLine().getParseResult().originalArgs();
        return Output.open(path, recorded(arguments), line.getOut(), line.getErr());
    }

    /** The command as it can be typed again, without any folder that lies outside the current one. */
    static String recorded(List<String> arguments) {
        List<String> words = new ArrayList<>(List.of("./holdfast"));
        String previous = "";
        for (String argument : arguments) {
            if (previous.equals(NAME)) {
                words.add(quoted(anonymous(argument)));
            } else if (argument.startsWith(NAME + "=")) {
                words.add(NAME + "=" + quoted(anonymous(argument.substring(NAME.length() + 1))));
            } else {
                words.add(quoted(argument));
            }
            previous = argument;
        }
        return String.join(" ", words);
    }

    private static String anonymous(String folder) {
        Path path = Path.of(folder).normalize();
        return path.isAbsolute() || path.startsWith("..") || path.startsWith("~") ? "DIR" : folder;
    }

    private static String quoted(String word) {
        return word.matches("[\\w.,=/:+-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
