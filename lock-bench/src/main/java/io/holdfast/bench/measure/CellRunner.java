package io.holdfast.bench.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Variation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Measures one cell through JMH. A cell that fails or hangs becomes a row that says so. */
public final class CellRunner {
    static {
        // JMH's machine-wide lock would be taken and dropped for each cell, so two runs would fail each other's cells.
        System.setProperty("jmh.ignoreLock", "true");
    }

    private final Effort effort;
    private final Duration patience;

    public CellRunner(Effort effort, Duration patience) {
        this.effort = effort;
        this.patience = patience;
    }

    public BenchRow run(Cell cell) throws IOException, InterruptedException {
        String candidate = cell.candidate().id();
        Optional<String> lack = cell.lack();
        if (lack.isPresent()) {
            return BenchRow.lacking(candidate, cell.setting(), lack.get());
        }
        Path notes = Files.createTempDirectory("holdfast-bench");
        notes.toFile().deleteOnExit();
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        Runner runner = new Runner(
                options(cell, notes),
                OutputFormatFactory.createFormatInstance(new PrintStream(log, true, UTF_8), VerboseMode.NORMAL));
        FutureTask<RunResult> run = new FutureTask<>(runner::runSingle);
        try (ChildProcesses forks = new ChildProcesses()) {
            Thread thread = new Thread(run, "bench-jmh");
            thread.setDaemon(true);
            thread.start();
            Result<?> throughput =
                    run.get(patience.toMillis(), TimeUnit.MILLISECONDS).getPrimaryResult();
            return BenchRow.measured(candidate, cell.setting(), figures(throughput, ForkNotes.readAll(notes)));
        } catch (TimeoutException e) {
            return BenchRow.failed(
                    candidate, cell.setting(), "It hung, and was stopped after " + patience.toSeconds() + " s.");
        } catch (ExecutionException e) {
            return BenchRow.failed(candidate, cell.setting(), reason(e, log.toString(UTF_8)));
        } finally {
            delete(notes);
        }
    }

    private Options options(Cell cell, Path notes) {
        Variation variation = cell.variation();
        return new OptionsBuilder()
                .include(Pattern.quote(cell.workload().benchmark()) + "$")
                .param("candidate", cell.candidate().id())
                .param("topology", cell.layout().id())
                .param("rttMicros", Long.toString(cell.setting().rttMicros()))
                .param(
                        "warmUpLimitMillis",
                        Long.toString(effort.warmUpLimit(cell.workload()).toMillis()))
                .param("clients", Integer.toString(variation.clients()))
                .param("workMicros", Long.toString(variation.workMicros()))
                .param("held", Integer.toString(variation.held()))
                .param("frozen", Integer.toString(variation.frozen()))
                .param("rates", effort.rates().stream().map(String::valueOf).collect(Collectors.joining("+")))
                .threads(cell.workload().threads(variation))
                .forks(effort.forks())
                .measurementIterations(Effort.ITERATIONS)
                .measurementTime(TimeValue.milliseconds(effort.measurement().toMillis() / Effort.ITERATIONS))
                // Replaces this JVM's own flags, which a fork would otherwise inherit.
                .jvmArgs("-D" + ForkNotes.FOLDER_PROPERTY + "=" + notes)
                .shouldFailOnError(true)
                .build();
    }

    private static Figures figures(Result<?> throughput, List<ForkNotes> forks) {
        Map<String, Double> commands = ForkNotes.commandsPerOperation(forks);
        Figures.Cost cost = ForkNotes.cost(forks);
        return new Figures(
                throughput.getScore(),
                throughput.getScoreError(),
                ForkNotes.latency(forks),
                cost.redisCpuMicros() == null
                        ? null
                        : commands.values().stream()
                                .mapToDouble(Double::doubleValue)
                                .sum(),
                commands,
                forks.stream().mapToDouble(ForkNotes::warmUpSeconds).average().orElseThrow(),
                forks.stream().mapToDouble(ForkNotes::compilerShare).average().orElseThrow(),
                ForkNotes.counts(forks),
                cost,
                ForkNotes.arrivals(forks));
    }

    /** JMH hangs what a benchmark threw on its own exception, as suppressed. A fork that just died leaves only a log. */
    private static String reason(Throwable failure, String log) {
        Throwable thrown = null;
        for (Throwable link = failure; link != null && thrown == null; link = link.getCause()) {
            thrown = link.getSuppressed().length > 0 ? link.getSuppressed()[0] : null;
        }
        if (thrown == null) {
            return log.lines()
                    .filter(line -> line.startsWith("<forked VM failed") || line.startsWith("<failure"))
                    .findFirst()
                    .orElseGet(() -> String.valueOf(failure.getCause()));
        }
        while (thrown instanceof ExecutionException && thrown.getCause() != null) {
            thrown = thrown.getCause();
        }
        return thrown.getMessage() == null ? thrown.toString() : thrown.getMessage();
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(folder);
    }
}
