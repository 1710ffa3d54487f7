package io.holdfast.bench.cli;

import io.holdfast.bench.measure.ChildProcesses;
import io.holdfast.bench.report.ChaosTables;
import io.holdfast.bench.report.Table;
import io.holdfast.bench.results.CellLogs;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Histories;
import io.holdfast.bench.results.LocalDetails;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.StoreInfo;
import io.holdfast.chaos.Chaos;
import io.holdfast.chaos.ChaosCell;
import io.holdfast.chaos.ChaosPlan;
import io.holdfast.chaos.ChaosTrial;
import io.holdfast.chaos.check.ChaosVerdict;
import io.holdfast.chaos.check.FaultCost;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.History;
import io.holdfast.chaos.scenario.Scenario;
import io.holdfast.chaos.scenario.Scenarios;
import io.holdfast.cli.support.Escapes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Plays a fault matrix, saving after every cell. */
final class ChaosRun {
    private final ChaosPlan plan;
    private final Output output;
    private final Checkpoint checkpoint;
    private final Map<String, String> legend = new LinkedHashMap<>();
    private final Map<String, String> scenarios = new LinkedHashMap<>();
    private final Map<List<String>, ChaosRow> finished = new HashMap<>();

    ChaosRun(ChaosPlan plan, Output output, Checkpoint checkpoint) {
        this.plan = plan;
        this.output = output;
        this.checkpoint = checkpoint;
        checkpoint.faults().stream().filter(row -> !row.rigFailed()).forEach(this::remember);
        for (ChaosVerdict verdict : ChaosVerdict.values()) {
            legend.put(verdict.id(), verdict.meaning());
        }
        plan.trials()
                .forEach(trial ->
                        scenarios.put(trial.scenario().id(), trial.scenario().summary()));
    }

    /** Prints the matrix. Returns false if it fails the run, and says why. */
    boolean play(FailOn failOn) throws IOException, InterruptedException {
        ChaosPlan due = new ChaosPlan(
                plan.trials().stream()
                        .filter(trial -> !finished.containsKey(keyOf(trial)))
                        .toList(),
                plan.parallelism());
        Progress progress = new Progress(
                output.progress(), System::nanoTime, "Faults", (int) due.applicable(), due.estimate(), Duration.ZERO);
        Histories histories = output.folder().histories();
        Chaos.run(due, histories.drafts(), cell -> {
            // Ctrl-C also kills a cell's servers, and that must not be recorded as a failure of its lock.
            ChildProcesses.stallIfStopping();
            ChaosRow row = withLog(stored(cell), cell);
            keepHistory(cell);
            remember(row);
            save();
            if (cell.history() != null || cell.rigFailed()) {
                progress.finished(row.candidate() + ", " + row.scenario() + ": " + ChaosTables.verdict(row)
                        + output.whereIs(row.log()));
            }
        });
        save();
        histories.discardDrafts();
        output.tables().println();
        output.tables().print(CostTable.toText(rows()));
        for (Table table : List.of(
                ChaosTables.evidence(rows()),
                ChaosTables.settings(rows()),
                ChaosTables.matrix(rows()),
                ChaosTables.legend(legend))) {
            if (!table.isEmpty()) {
                output.tables().println(table.toText());
            }
        }
        checkpoint.run().caveats().forEach(output.tables()::println);
        output.tables().flush();
        List<String> failures = ChaosGate.failures(rows(), failOn);
        failures.forEach(failure -> output.progress().println(Escapes.line(failure)));
        return failures.isEmpty();
    }

    private void remember(ChaosRow row) {
        finished.put(List.of(row.scenario(), row.candidate()), row);
    }

    private static List<String> keyOf(ChaosTrial trial) {
        return List.of(trial.scenario().id(), trial.candidate().id());
    }

    private ChaosRow withLog(ChaosRow row, ChaosCell cell) {
        Path draft = output.folder().histories().drafts().resolve(cell.logName());
        if (!cell.hasFailed() || !Files.isRegularFile(draft)) {
            return row;
        }
        try {
            return row.withLog(
                    CellLogs.keep(output.folder().path(), row.candidate(), row.scenario(), Files.readString(draft)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void keepHistory(ChaosCell cell) {
        try {
            if (cell.history() != null) {
                output.keepHistory(cell.history());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void save() {
        try {
            checkpoint.keepFaults(rows());
            output.save(results -> results.with(new Results.Chaos(
                    checkpoint.run(), legend, scenarios, plan.trials().size(), rows())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The rows in the plan's order, although cells can finish in any order. */
    private List<ChaosRow> rows() {
        return plan.trials().stream()
                .map(trial -> finished.get(keyOf(trial)))
                .filter(Objects::nonNull)
                .toList();
    }

    private ChaosRow stored(ChaosCell cell) {
        boolean played = cell.history() != null;
        boolean judged = cell.verdict() != ChaosVerdict.UNKNOWN && cell.verdict() != ChaosVerdict.NOT_APPLICABLE;
        return new ChaosRow(
                cell.candidate(),
                cell.scenario(),
                cell.topology(),
                cell.verdict().id(),
                cell.criterion() == null ? null : cell.criterion().id(),
                LocalDetails.removeFrom(cell.evidence()),
                played ? cell.twoHolders() : null,
                played ? cell.damagedData() : null,
                played ? cell.settings() : null,
                cell.recoveryMillis(),
                judged ? costOf(cell) : null,
                judged ? diskOf(cell) : null,
                cell.history() == null ? null : Histories.nameOf(cell.history()),
                cell.withinAssumptions(),
                cell.promiseBroken(),
                cell.rigFailed());
    }

    private ChaosRow.@Nullable Cost costOf(ChaosCell cell) {
        List<Event> events = new ArrayList<>();
        try {
            History.read(
                    output.folder().histories().drafts().resolve(Objects.requireNonNull(cell.history())), events::add);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return FaultCost.of(events).map(ChaosRow.Cost::of).orElse(null);
    }

    /** Where the fault kills a server, a store with a disk must not be set beside one without unmarked. */
    private @Nullable String diskOf(ChaosCell cell) {
        Scenario scenario = Scenarios.byId(cell.scenario());
        if (!scenario.killsAServer()) {
            return null;
        }
        Run run = checkpoint.run();
        for (StoreInfo store : run.storesOrNone()) {
            if (store.candidates().contains(cell.candidate())) {
                return Environment.NO_DISK.equals(store.durability()) ? null : store.durability();
            }
        }
        String redis =
                scenario.syncsRedis() ? Environment.SYNCED : run.environment().redisDurability();
        return Environment.NO_DISK.equals(redis) ? null : redis;
    }
}
