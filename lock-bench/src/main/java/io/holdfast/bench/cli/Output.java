package io.holdfast.bench.cli;

import io.holdfast.bench.report.MarkdownReport;
import io.holdfast.bench.report.Plain;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.SoakResults;
import io.holdfast.internal.util.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.UnaryOperator;

/**
 * Where a running command's results go. Each save also writes the report again, so that the two always agree.
 *
 * @param tables standard output
 * @param progress standard error
 */
record Output(ResultsFolder folder, Run run, PrintWriter tables, PrintWriter progress) {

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
        return new Output(folder, new Run(command, date, environment.get()), tables, progress);
    }

    void save(UnaryOperator<Results> change) throws IOException {
        folder.save(change.apply(folder.results()));
        saveReport();
    }

    void save(SoakResults soak) throws IOException {
        folder.save(soak);
        saveReport();
    }

    /** Writes the report from what the folder has, and gives the exit code. */
    int redraw() throws IOException {
        if (folder.results().equals(Results.NONE) && folder.soak().isEmpty()) {
            throw new BadInput("There are no results in "
                    + Text.quote(folder.path().toString()) + ". Name their folder with --out.");
        }
        saveReport();
        progress.println(Plain.line("Wrote " + folder.path().resolve(ResultsFolder.REPORT) + "."));
        return Exit.OK;
    }

    private void saveReport() throws IOException {
        folder.saveReport(MarkdownReport.render(folder.results(), folder.soak()));
    }

    /** Says where the results are, and gives the exit code. */
    int finish(String dataFile, boolean passed) {
        progress.println(Plain.line("Wrote " + folder.path().resolve(dataFile) + " and "
                + folder.path().resolve(ResultsFolder.REPORT) + "."));
        return Exit.of(passed);
    }
}
