package io.holdfast.bench.measure;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.holdfast.bench.measure.ForkRequest.Outcome;
import io.holdfast.bench.results.Figures;
import io.holdfast.chaos.rig.CellLog;
import io.holdfast.chaos.rig.ChildJvm;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.runner.BenchmarkException;

/**
 * The main class of a {@link ForkJvm}. It answers each request with its outcome, and then reports when it has cleaned up.
 */
final class ForkMain {
    static final String OUTCOME = "holdfast-outcome ";
    static final String CLEARED = "holdfast-cleared";

    /** In ASCII, which any encoding of standard output carries. */
    static final ObjectMapper JSON =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private static final PrintStream PARENT = System.out;

    private ForkMain() {}

    public static void main(String[] arguments) {
        // Whatever a lock prints must not get among the answers.
        System.setOut(System.err);
        // On a thread of its own, so that a fork that hangs still notices when its parent is gone.
        ExecutorService worker = Executors.newSingleThreadExecutor();
        ChildJvm.obey(line -> worker.execute(() -> carryOut(line)));
    }

    private static void carryOut(String line) {
        Trial trial = null;
        try {
            ForkRequest request = JSON.readValue(line, ForkRequest.class);
            Cell cell = Cell.of(request.candidate().find(), request.setting());
            trial = Trial.start(cell, cell.workload().threads(cell.variation()), request.place());
            answer(measure(trial, cell, request));
        } catch (IOException | InterruptedException | ExecutionException | RuntimeException | Error e) {
            CellLog.report("The cell failed", e);
            String shortfall = trial == null ? null : trial.load().shortfall();
            answer(Outcome.failed(
                    shortfall == null ? reason(e) : shortfall + " Then an operation failed: " + reason(e)));
            return;
        }
        try {
            trial.close();
        } catch (RuntimeException | Error e) {
            // The figures are valid, but clients that did not close must not keep running beside the next cell.
            Runtime.getRuntime().halt(1);
        }
        // The next cell should not pay for this one's garbage.
        System.gc();
        PARENT.println(CLEARED);
    }

    private static Outcome measure(Trial trial, Cell cell, ForkRequest request)
            throws IOException, InterruptedException, ExecutionException {
        Figures.Fork timing =
                cell.setting().hasSetRate() ? OrdersDriver.run(trial, request) : JmhDriver.run(trial, cell, request);
        if (request.rehearsal()) {
            return new Outcome(timing, null, null);
        }
        ForkMetrics notes = trial.finish(request.rates(), request.timeAtEachRate());
        // The search comes last, since it overloads the lock.
        if (!request.p99().isZero()) {
            notes = notes.with(trial.searchRate(timing, request.p99(), request.timeAtEachRate()));
        }
        return new Outcome(timing, notes, null);
    }

    private static void answer(Outcome outcome) {
        try {
            PARENT.println(OUTCOME + JSON.writeValueAsString(outcome));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** JMH attaches what a benchmark threw to its own exception, as a suppressed one. */
    private static String reason(Throwable failure) {
        Throwable thrown = failure;
        for (Throwable link = failure; link != null; link = link.getCause()) {
            if (link instanceof BenchmarkException && link.getSuppressed().length > 0) {
                thrown = link.getSuppressed()[0];
            }
        }
        while (thrown instanceof ExecutionException && thrown.getCause() != null) {
            thrown = thrown.getCause();
        }
        return thrown.getMessage() == null || thrown instanceof LinkageError ? thrown.toString() : thrown.getMessage();
    }
}
