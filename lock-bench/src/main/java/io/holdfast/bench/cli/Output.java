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
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where a running command's results go. Drawing the report takes seconds of CPU, which would disturb the next
 * measurement. So a save writes only the data, and the report is drawn once: at the end, or when the JVM stops before it.
 */
final class Output {
    private final ResultsFolder folder;
    private final Run run;
    private final PrintWriter tables;
    private final PrintWriter progress;

    /** Whether the data is newer than the report. */
    private boolean undrawn;

    private Output(ResultsFolder folder, Run run, PrintWriter tables, PrintWriter progress) {
        this.folder = folder;
        this.run = run;
        this.tables = tables;
        this.progress = progress;
    }

    static Output open(Path path, String command, PrintWriter tables, PrintWriter progress) throws IOException {
        return open(path, command, Environment::detect, tables, progress);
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

    synchronized void save(UnaryOperator<Results> change) throws IOException {
        folder.save(change.apply(folder.results()));
        undrawn = true;
    }

    synchronized void save(SoakResults soak) throws IOException {
        folder.save(soak);
        undrawn = true;
    }

    /** What a line about a cell ends with, to name its log. Empty if it has none. */
    String whereIs(@Nullable String log) {
        return log == null ? "" : " (log: " + folder.path().resolve(log) + ")";
    }

    synchronized void keepHistory(String draft) throws IOException {
        folder.histories().keep(draft);
    }

    /** Draws the report, packs the histories, says where the results are, and gives the exit code. */
    synchronized int finish(String dataFile, boolean passed) throws IOException {
        undrawn = false;
        progress.println(Escapes.line("Wrote " + folder.path().resolve(dataFile) + "."));
        drawAndPack();
        return Exit.of(passed);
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
