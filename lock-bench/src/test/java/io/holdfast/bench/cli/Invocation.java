package io.holdfast.bench.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the command line did with some arguments. */
record Invocation(int exit, String out, String err) {

    static Invocation of(String words, Path folder) {
        return of(System.getenv(), words, folder);
    }

    static Invocation of(Map<String, String> environment, String words, Path folder) {
        List<String> arguments = new ArrayList<>(List.of(words.split(" ")));
        arguments.addAll(List.of("--out", folder.toString()));
        return of(environment, arguments.toArray(String[]::new));
    }

    static Invocation of(String... arguments) {
        return of(System.getenv(), arguments);
    }

    private static Invocation of(Map<String, String> environment, String[] arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exit = Holdfast.commandLine(environment)
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
        return new Invocation(exit, out.toString(), err.toString());
    }
}
