package io.holdfast.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.actor.CandidateFailure;
import io.holdfast.chaos.check.Anomaly;
import io.holdfast.chaos.check.ChaosVerdict;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.Recorder;
import io.holdfast.chaos.history.Recorder.Attempt;
import io.holdfast.chaos.scenario.Scenario;
import io.holdfast.testkit.Layout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The runner, on scenarios that only write a history. */
class ChaosTest {
    private static final Candidate OURS = Candidates.byId("jedis");
    private static final Candidate RIVAL = Candidates.byId("redisson");

    @TempDir
    Path histories;

    @Test
    void anOverlapFailsTheRunOnlyForOurLockAndWithinTheAssumptions() throws Exception {
        ChaosReport report = run(
                new Fake("within", Set.of(), ChaosTest::overlap),
                new Fake("outside", Set.of(Anomaly.OVERLAP), ChaosTest::overlap));

        assertThat(report.cells()).extracting(ChaosCell::verdict).hasSize(4).containsOnly(ChaosVerdict.BROKEN);
        assertThat(report.failures()).extracting(ChaosCell::history).containsExactly("within/jedis.jsonl");
        ObjectMapper json = new ObjectMapper();
        assertThat(json.readValue(json.writeValueAsString(report), ChaosReport.class))
                .isEqualTo(report);
    }

    @Test
    void aLockThatFailsCostsItsCellAndFailsTheRunOnlyIfItIsOurs() throws Exception {
        ChaosReport report = run(new Fake("hangs", Set.of(), history -> {
            throw new CandidateFailure("alice's release hung");
        }));

        assertThat(report.cells())
                .extracting(ChaosCell::verdict)
                .containsExactly(ChaosVerdict.UNKNOWN, ChaosVerdict.UNKNOWN);
        assertThat(report.cells()).extracting(ChaosCell::evidence).containsOnly("alice's release hung");
        assertThat(report.failures()).extracting(ChaosCell::candidate).containsExactly("jedis");
    }

    @Test
    void aRigThatThrowsFailsTheRunAndSparesTheOtherCells() throws Exception {
        ChaosReport report = run(
                new Fake("throws", Set.of(), history -> {
                    throw new IllegalStateException("no server");
                }),
                new Fake("works", Set.of(Anomaly.OVERLAP), ChaosTest::overlap));

        assertThat(report.cells()).extracting(ChaosCell::rigFailed).containsExactly(true, true, false, false);
    }

    @Test
    void aHistoryThatCannotBeJudgedFailsTheRunAndSparesTheOtherCells() throws Exception {
        ChaosReport report = run(
                new Fake("garbled", Set.of(), history -> history.accept(null)),
                new Fake("works", Set.of(Anomaly.OVERLAP), ChaosTest::overlap));

        assertThat(report.cells()).extracting(ChaosCell::rigFailed).containsExactly(true, true, false, false);
    }

    @Test
    void aScenarioThatLetsTheControlPassFailsTheRun() throws Exception {
        Fake blind = new Fake("blind", Set.of(), history -> {
            new Recorder(history, "alice")
                    .acquiring("lock", Duration.ofSeconds(1))
                    .acquired(1, () -> true);
            history.accept(Event.end());
        });
        ChaosPlan plan = ChaosPlan.of(List.of(RIVAL), List.of(blind, new Fake("sees", Set.of(), ChaosTest::overlap)));

        assertThat(Chaos.run(plan, histories, cell -> {}).failures())
                .singleElement()
                .satisfies(cell -> {
                    assertThat(cell.history()).isEqualTo("blind/no-lock.jsonl");
                    assertThat(cell.evidence()).startsWith("the control was not caught");
                });
    }

    @Test
    void aScriptThatHangsIsCutOff() throws Exception {
        Fake endless = new Fake("endless", Set.of(), history -> new CountDownLatch(1).await());

        ChaosCell cell = new CellRunner(histories, Duration.ofMillis(50)).run(new ChaosTrial(RIVAL, endless));

        assertThat(cell.verdict()).isEqualTo(ChaosVerdict.UNKNOWN);
        assertThat(cell.rigFailed()).isTrue();
    }

    @Test
    void aFaultThatDoesNotApplyIsNotPlayed() throws Exception {
        ChaosPlan plan = ChaosPlan.select(List.of(" ZooKeeper"), List.of("Eviction", "minority_down"), List.of());

        assertThat(Chaos.run(withoutControl(plan), histories, cell -> {}).cells())
                .extracting(ChaosCell::verdict)
                .containsExactly(ChaosVerdict.NOT_APPLICABLE, ChaosVerdict.NOT_APPLICABLE);
        assertThat(histories).isEmptyDirectory();
    }

    @Test
    void anUnknownScenarioIsRefusedWithTheKnownOnes() {
        assertThatThrownBy(() -> ChaosPlan.select(List.of(), List.of("crash"), List.of()))
                .hasMessageContainingAll("\"crash\"", "holder-crash");
    }

    @Test
    void theQuickPlanCoversEveryTopology() {
        assertThat(ChaosPlan.quick().trials())
                .extracting(trial -> trial.scenario().layout())
                .contains(Layout.values());
    }

    private ChaosReport run(Scenario... scenarios) throws Exception {
        List<ChaosCell> told = new ArrayList<>();
        ChaosReport report =
                Chaos.run(withoutControl(ChaosPlan.of(List.of(OURS, RIVAL), List.of(scenarios))), histories, told::add);
        assertThat(told).containsExactlyInAnyOrderElementsOf(report.cells());
        return report;
    }

    private static ChaosPlan withoutControl(ChaosPlan plan) {
        return new ChaosPlan(
                plan.trials().stream().filter(trial -> !trial.isControl()).toList(), plan.parallelism());
    }

    private static void overlap(Consumer<Event> history) throws InterruptedException {
        List<Attempt> holds = new ArrayList<>();
        for (String actor : List.of("alice", "bob")) {
            Attempt attempt = new Recorder(history, actor).acquiring("lock", Duration.ofSeconds(1));
            attempt.acquired(holds.size() + 1, () -> true);
            holds.add(attempt);
            // Some clocks tick too slowly to tell one statement from the next.
            Thread.sleep(1);
        }
        holds.forEach(Attempt::releasing);
        history.accept(Event.end());
    }

    private interface Script {
        void write(Consumer<Event> history) throws InterruptedException;
    }

    private record Fake(String id, Set<Anomaly> excused, Script script) implements Scenario {
        @Override
        public Layout layout() {
            return Layout.SINGLE;
        }

        @Override
        public String summary() {
            return id;
        }

        @Override
        public Optional<String> whyNotApplicable(Candidate candidate) {
            return Optional.empty();
        }

        @Override
        public void play(Candidate candidate, Consumer<Event> history) throws InterruptedException {
            script.write(history);
        }
    }
}
