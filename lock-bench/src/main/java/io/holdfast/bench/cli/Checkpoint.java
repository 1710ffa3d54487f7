package io.holdfast.bench.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.holdfast.bench.measure.CellForks;
import io.holdfast.bench.measure.KeyMarks;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.cli.support.BadInput;
import io.holdfast.cli.support.Escapes;
import io.holdfast.internal.util.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;

/**
 * What a run has measured so far, with the histograms that the results leave out, so that it can be resumed. The file
 * exists from the first cell until the run's end, and only the build that wrote it reads it.
 */
final class Checkpoint {
    static final String FILE = ResultsFolder.UNFINISHED;

    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

    record Content(
            ResumeConditions conditions, Run run, String mark, List<CellForks> benchmarks, List<ChaosRow> faults) {
        Content {
            Objects.requireNonNull(conditions);
            Objects.requireNonNull(run);
            KeyMarks.require(mark);
            benchmarks = List.copyOf(benchmarks);
            faults = List.copyOf(faults);
        }
    }

    private final Path file;
    private final Output output;

    /** Whether the file was another run's when this one began. */
    private final boolean foreign;

    private Content content;

    private Checkpoint(Output output, boolean foreign, Content content) {
        this.file = output.folder().path().resolve(FILE);
        this.output = output;
        this.foreign = foreign;
        this.content = content;
    }

    static Checkpoint begin(Output output, Run run, ResumeConditions conditions) {
        boolean foreign = Files.exists(output.folder().path().resolve(FILE));
        if (foreign) {
            output.progress()
                    .println("The folder has an interrupted run, which this one sets aside once it has a result."
                            + " To go on with that run instead, press Ctrl-C and give its command with --resume.");
        }
        return new Checkpoint(output, foreign, new Content(conditions, run, KeyMarks.fresh(), List.of(), List.of()));
    }

    /** Throws {@link BadInput} unless the folder has a run that was interrupted under the same conditions. */
    static Checkpoint resume(Output output, Run run, ResumeConditions conditions) throws IOException {
        Path file = output.folder().path().resolve(FILE);
        Content earlier = read(file);
        conditions.differenceFrom(earlier.conditions()).ifPresent(difference -> {
            throw new BadInput("Cannot resume: " + difference + " The interrupted run was: "
                    + earlier.run().command());
        });
        output.progress()
                .println(Escapes.line("Resuming the run of " + earlier.run().date() + "."));
        output.resumes(earlier.run());
        return new Checkpoint(
                output,
                false,
                new Content(
                        conditions,
                        earlier.run().resumedAt(run.date()),
                        earlier.mark(),
                        earlier.benchmarks(),
                        earlier.faults()));
    }

    private static Content read(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new BadInput("There is no interrupted run in " + Text.quote(String.valueOf(file.getParent()))
                    + ". Name its folder with --out, or leave out --resume.");
        }
        try {
            return JSON.readValue(file.toFile(), Content.class);
        } catch (JsonProcessingException unreadable) {
            throw new BadInput("Cannot resume: " + Text.quote(file.toString())
                    + " is damaged, or from another version of Holdfast. Leave out --resume to start afresh.");
        }
    }

    Run run() {
        return content.run();
    }

    /**
     * The random word in all keys that the run writes to the user's server. A resumed run reuses it, and so removes the
     * keys of the interrupted one.
     */
    String mark() {
        return content.mark();
    }

    List<CellForks> benchmarks() {
        return content.benchmarks();
    }

    List<ChaosRow> faults() {
        return content.faults();
    }

    /**
     * Saves the mark, which must happen before the first key is written. An earlier run's file is kept until this run
     * has a result.
     */
    void keepMark() throws IOException {
        if (!Files.exists(file)) {
            write(content);
        }
    }

    void keepBenchmarks(List<CellForks> benchmarks) throws IOException {
        write(new Content(content.conditions(), run(), mark(), benchmarks, faults()));
    }

    void keepFaults(List<ChaosRow> faults) throws IOException {
        write(new Content(content.conditions(), run(), mark(), benchmarks(), faults));
    }

    /** Deletes the file, once the run is complete. */
    void discard() throws IOException {
        keepForeign();
        Files.deleteIfExists(file);
    }

    private void keepForeign() throws IOException {
        if (foreign) {
            output.keepEarlier();
        }
    }

    private void write(Content changed) throws IOException {
        keepForeign();
        content = changed;
        Path draft = file.resolveSibling("." + FILE + ".tmp");
        JSON.writeValue(draft.toFile(), content);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
