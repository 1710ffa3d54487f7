package io.holdfast.chaos;

import io.holdfast.candidates.Candidate.Origin;
import io.holdfast.chaos.actor.CandidateFailure;
import io.holdfast.chaos.check.Anomaly;
import io.holdfast.chaos.check.ChaosVerdict;
import io.holdfast.chaos.check.Finding;
import io.holdfast.chaos.check.Judge;
import io.holdfast.chaos.check.Judgement;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.History;
import io.holdfast.chaos.history.HistoryWriter;
import io.holdfast.chaos.rig.CellLog;
import io.holdfast.chaos.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one trial, writes its history to a file, and derives the verdict from that file. */
final class CellRunner {
    private static final Logger LOG = LoggerFactory.getLogger(CellRunner.class);
    private static final Duration CLEAN_UP = Duration.ofSeconds(30);

    private final Path histories;
    private final Duration limit;

    CellRunner(Path histories, Duration limit) {
        this.histories = histories;
        this.limit = limit;
    }

    ChaosCell run(ChaosTrial trial) throws InterruptedException {
        Scenario scenario = trial.scenario();
        Optional<String> skipReason = scenario.whyNotApplicable(trial.candidate());
        if (skipReason.isPresent()) {
            return unjudged(trial, ChaosVerdict.NOT_APPLICABLE, skipReason.get());
        }
        CellLog log = new CellLog();
        ChaosCell cell = playAndJudge(trial, log);
        Path file = histories.resolve(cell.logName());
        try {
            Files.deleteIfExists(file);
            if (cell.hasFailed()) {
                Files.writeString(file, trial + ": " + cell.evidence() + "\n\n" + log.text());
            }
        } catch (IOException e) {
            LOG.error("The log of {} could not be kept.", trial, e);
        }
        return cell;
    }

    private ChaosCell playAndJudge(ChaosTrial trial, CellLog log) throws InterruptedException {
        Scenario scenario = trial.scenario();
        long start = System.nanoTime();
        String name = scenario.id() + "/" + trial.candidate().id() + ".jsonl";
        boolean rigFailed;
        Judgement judgement;
        Set<String> settings = new TreeSet<>();
        try {
            try (HistoryWriter history = HistoryWriter.create(histories.resolve(name), trial.toString())) {
                rigFailed = !play(trial, history, log);
            }
            judgement = Judge.files(List.of(histories.resolve(name)));
            History.read(histories.resolve(name), event -> {
                if (event.type() == Event.Type.CONFIGURED) {
                    settings.add(event.note());
                }
            });
        } catch (IOException e) {
            LOG.error("The history of {} could not be kept.", trial, e);
            return unjudged(trial, ChaosVerdict.UNKNOWN, "its history could not be kept");
        } catch (RuntimeException e) {
            LOG.error("The history of {} could not be judged.", trial, e);
            log.accept(CellLog.describe("The history could not be judged", e));
            return unjudged(trial, ChaosVerdict.UNKNOWN, "its history could not be judged");
        }
        boolean ours = trial.candidate().origin() == Origin.HOLDFAST;
        List<Finding> violations = ours ? judgement.violations(scenario.excused()) : List.of();
        String evidence = judgement.evidence();
        if (!violations.isEmpty() && !evidence.contains(violations.get(0).evidence())) {
            evidence = violations.get(0).evidence() + "; " + evidence;
        }
        if (trial.isControl() && !judgement.shows(Anomaly.OVERLAP)) {
            rigFailed = true;
            evidence = "the control was not caught with two holders; " + evidence;
        }
        // The rig sets its own candidates up, so it is at fault if a fault misses one of them.
        rigFailed |= judgement.verdict() == ChaosVerdict.NOT_APPLICABLE
                && trial.candidate().origin() != Origin.ADDED;
        return new ChaosCell(
                trial.candidate().id(),
                scenario.id(),
                scenario.layout().id(),
                judgement.verdict(),
                judgement.criterion(),
                evidence,
                judgement.twoHolders(),
                judgement.damagedData(),
                List.copyOf(settings),
                name,
                judgement.recoveryMillis(),
                scenario.excused().isEmpty(),
                !violations.isEmpty(),
                rigFailed || (ours && violations.isEmpty() && judgement.verdict() == ChaosVerdict.UNKNOWN),
                (System.nanoTime() - start) / 1_000_000);
    }

    /** Returns false if the rig itself failed. A failure of the lock is a result, and returns true. */
    private boolean play(ChaosTrial trial, HistoryWriter history, CellLog log) throws InterruptedException {
        FutureTask<Boolean> playing = new FutureTask<>(() -> {
            log.makeCurrent();
            if (trial.candidate().origin() == Origin.ADDED) {
                CellJvm.play(trial, history);
            } else {
                trial.scenario().play(trial.candidate(), history);
            }
            return true;
        });
        Thread thread = new Thread(playing, "chaos " + trial);
        thread.setDaemon(true);
        thread.start();
        try {
            return playing.get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            history.accept(Event.aborted("the scenario did not end within " + limit.toSeconds() + " s"));
            return false;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof CandidateFailure failure) {
                history.accept(Event.aborted(String.valueOf(failure.getMessage())));
                return true;
            }
            // The details can hold paths of this machine, so they go to the log and not into a published report.
            LOG.error("The rig failed to play {}.", trial, e.getCause());
            log.accept(CellLog.describe("The rig failed", e));
            history.accept(Event.aborted("the rig failed; its log has the cause"));
            return false;
        } finally {
            thread.interrupt();
            thread.join(CLEAN_UP.toMillis());
        }
    }

    private static ChaosCell unjudged(ChaosTrial trial, ChaosVerdict verdict, String why) {
        Scenario scenario = trial.scenario();
        return new ChaosCell(
                trial.candidate().id(),
                scenario.id(),
                scenario.layout().id(),
                verdict,
                null,
                why,
                false,
                false,
                List.of(),
                null,
                null,
                scenario.excused().isEmpty(),
                false,
                verdict == ChaosVerdict.UNKNOWN,
                0);
    }
}
