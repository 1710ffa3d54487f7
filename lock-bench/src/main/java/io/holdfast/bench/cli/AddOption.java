package io.holdfast.bench.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --add} option of the commands that compare locks. */
final class AddOption {
    static final String NAME = "--add";

    @Option(
            names = NAME,
            arity = "1..*",
            paramLabel = "JAR",
            description = "Also runs the lock in this jar; see docs/own-lock.md. Can be repeated.")
    private List<String> typed = new ArrayList<>();

    private @Nullable AddedLocks loaded;

    AddedLocks locks() throws IOException, InterruptedException {
        if (loaded == null) {
            loaded = AddedLocks.load(typed);
        }
        return loaded;
    }
}
