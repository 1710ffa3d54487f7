package io.holdfast.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a store's short-lived programs. */
final class Programs {
    private static final Pattern VERSION = Pattern.compile("\\d+(\\.\\d+)*");

    private Programs() {}

    /** The first number that the command prints. */
    static String versionFrom(List<String> command) throws IOException, InterruptedException {
        String output = run(new ProcessBuilder(command), "");
        Matcher version = VERSION.matcher(output);
        if (!version.find()) {
            throw new IOException("It printed no version: " + output);
        }
        return version.group();
    }

    /** Gives the program this input, and returns what it prints. Throws unless it succeeds. */
    static String run(ProcessBuilder program, String input) throws IOException, InterruptedException {
        Process process = program.redirectErrorStream(true).start();
        try {
            try (var in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            if (process.waitFor() != 0) {
                throw new IOException("It ended with exit code " + process.exitValue() + ": " + output);
            }
            return output;
        } finally {
            process.destroyForcibly();
        }
    }
}
