package io.holdfast.bench.cli;

import io.holdfast.bench.report.Report;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.SoakResults;
import io.holdfast.cli.Exit;
import io.holdfast.cli.support.BadInput;
import io.holdfast.cli.support.Escapes;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where a running command's results go. Drawing the report takes seconds of CPU, which would disturb the next
 * measurement. So a save writes only the data, and the report is drawn once: at the end, or when the JVM stops before it.
 *
 * <p>Just before the run first replaces anything of another run's, the folder's data is copied.
 */
final class Output implements Closeable {
    private final ResultsFolder folder;
    private final Closeable lock;
    private final Run run;
    private final PrintWriter tables;
    private final PrintWriter progress;

    /** Whether the data is newer than the report. */
    private boolean undrawn;

    /** The parts of the folder's results that other runs made. */
    private Results earlier;

    private @Nullable Path copy;

    private Output(ResultsFolder folder, Run run, PrintWriter tables, PrintWriter progress) throws IOException {
        this.lock = FolderLock.take(folder.path());
        this.earlier = folder.results();
        this.folder = folder;
        this.run = run;
        this.tables = tables;
        this.progress = progress;
    }

    static Output open(
            Path path, String command, Environment.Source environment, PrintWriter tables, PrintWriter progress)
            throws IOException {
        ResultsFolder folder;
        try {
            folder = ResultsFolder.open(path);
        } catch (IOException e) {
            throw new BadInput(String.valueOf(e.getMessage()));
        }
        String date = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        Output output = new Output(folder, new Run(command, date, environment.get()), tables, progress);
        Runtime.getRuntime().addShutdownHook(new Thread(output::drawWhatThereIs, "draw-report"));
        return output;
    }

    ResultsFolder folder() {
        return folder;
    }

    Run run() {
        return run;
    }

    /** Standard output. */
    PrintWriter tables() {
        return tables;
    }

    /** Standard error. */
    PrintWriter progress() {
        return progress;
    }

    /** What the interrupted run saved is this run's own, and needs no copy. */
    synchronized void resumes(Run interrupted) {
        earlier = earlier.without(
                each -> each.date().equals(interrupted.date()) && each.command().equals(interrupted.command()));
    }

    /** Whether that run's Redis had other settings than this one's, so that their cells must not be mixed. */
    boolean hasOtherRedisSettings(Run other) {
        return !other.environment()
                .redisSettingsOrNone()
                .equals(run.environment().redisSettingsOrNone());
    }

    synchronized void save(UnaryOperator<Results> change) throws IOException {
        Results before = folder.results();
        Results after = change.apply(before.without(this::hasOtherRedisSettings));
        if ((earlier.benchmarks() != null && !Objects.equals(before.benchmarks(), after.benchmarks()))
                || (earlier.chaos() != null && !Objects.equals(before.chaos(), after.chaos()))) {
            keepEarlier();
        }
        if ((before.benchmarks() != null && after.benchmarks() == null)
                || (before.chaos() != null && after.chaos() == null)) {
            progress.println("The earlier " + (after.chaos() == null ? "faults" : "benchmarks")
                    + " ran with other settings of Redis, so the new results leave them out.");
        }
        folder.save(after);
        undrawn = true;
    }

    synchronized void save(SoakResults soak) throws IOException {
        if (folder.soak().isPresent()) {
            keepEarlier();
        }
        folder.save(soak);
        undrawn = true;
    }

    /** What a line about a cell ends with, to name its log. Empty if it has none. */
    String whereIs(@Nullable String log) {
        return log == null ? "" : " (log: " + folder.path().resolve(log) + ")";
    }

    synchronized void keepHistory(String draft) throws IOException {
        if (earlier.chaos() != null) {
            keepEarlier();
        }
        folder.histories().keep(draft);
    }

    /** Copies the folder's data, unless this run has done so already. */
    synchronized void keepEarlier() throws IOException {
        if (copy == null) {
            copy = folder.keepEarlier(run.date());
            sayWhereEarlierIs();
        }
    }

    private void sayWhereEarlierIs() {
        if (copy != null) {
            progress.println(Escapes.line("The folder's earlier results are kept in " + copy + "."));
        }
    }

    /** Draws the report, packs the histories, says where the results are, and gives the exit code. */
    synchronized int finish(String dataFile, boolean passed) throws IOException {
        undrawn = false;
        sayWhereEarlierIs();
        progress.println(Escapes.line("Wrote " + folder.path().resolve(dataFile) + "."));
        drawAndPack();
        return Exit.of(passed);
    }

    /** Lets another run use the folder. */
    @Override
    public void close() throws IOException {
        lock.close();
    }

    private synchronized void drawWhatThereIs() {
        if (undrawn && Files.isDirectory(folder.path())) {
            progress.println("Drawing the report of what was measured so far.");
            try {
                drawAndPack();
            } catch (IOException e) {
                progress.println(Escapes.line("holdfast: " + e.getMessage()));
            }
            progress.flush();
        }
    }

    private void drawAndPack() throws IOException {
        draw(folder, progress);
        try {
            folder.packHistories();
        } catch (IOException e) {
            throw new IOException("The histories could not be packed (" + e + "). None of them is lost.", e);
        }
    }

    /** Writes the report from what the folder has. */
    static void draw(ResultsFolder folder, PrintWriter progress) throws IOException {
        try {
            Report.draw(folder);
        } catch (RuntimeException e) {
            // After a long run, a bare exception would read as if its data were lost.
            throw new IOException(
                    "The report could not be drawn (" + e + "). The data in " + folder.path() + " is unchanged.", e);
        }
        progress.println(Escapes.line("Wrote " + folder.path().resolve(ResultsFolder.PAGE) + " and "
                + folder.path().resolve(ResultsFolder.MARKDOWN) + "."));
    }
}
