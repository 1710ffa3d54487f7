package io.holdfast.bench.cli;

import io.holdfast.bench.results.Run;
import java.io.IOException;
import picocli.CommandLine.Option;

/** The {@code --resume} option of the commands that measure cell by cell. */
final class ResumeOption {
    @Option(
            names = "--resume",
            description = "Goes on with the interrupted run in the folder. The other options must plan the same cells.")
    private boolean resume;

    Checkpoint open(Output output, Run plain, ResumeConditions plan, AddedLocks added, StoreCheck stores)
            throws IOException {
        Run run = stores.noteIn(added.noteIn(plain));
        ResumeConditions conditions = stores.noteIn(added.noteIn(plan));
        return resume ? Checkpoint.resume(output, run, conditions) : Checkpoint.begin(output, run, conditions);
    }
}
