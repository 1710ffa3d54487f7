package io.holdfast.chaos;

import static io.holdfast.chaos.check.Anomaly.FOREIGN_RELEASE;
import static io.holdfast.chaos.check.Anomaly.LOST_UPDATE;
import static io.holdfast.chaos.check.Anomaly.OUTAGE;
import static io.holdfast.chaos.check.Anomaly.PAUSED_OVERLAP;
import static io.holdfast.chaos.check.Anomaly.STUCK;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.check.Anomaly;
import io.holdfast.chaos.check.ChaosVerdict;
import io.holdfast.chaos.check.FaultCost;
import io.holdfast.chaos.check.Finding;
import io.holdfast.chaos.check.Judge;
import io.holdfast.chaos.check.Judgement;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.History;
import io.holdfast.chaos.scenario.Scenarios;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Real locks under real faults. The cells are played together first, because each mostly waits. */
@Isolated("The cells take all the processor time that they can safely share.")
@Tag("full")
class VerdictsTest {
    private static final Path HISTORIES = Path.of("target", "histories");
    private static final int CELLS_AT_ONCE = 10;

    private static final List<String> BACKENDS = List.of("jedis", "lettuce", "redisson-adapter");

    /** Under every other fault our backends are safe. */
    private static final Map<String, ChaosVerdict> OUR_LIMITS = Map.of(
            "holder-pause",
            ChaosVerdict.FENCED,
            "paused-restart",
            ChaosVerdict.FENCED,
            "paused-failover",
            ChaosVerdict.FENCED,
            "lease-ends-early",
            ChaosVerdict.BROKEN,
            "stale-replica-all-acks",
            ChaosVerdict.UNAVAILABLE,
            "majority-down",
            ChaosVerdict.UNAVAILABLE,
            "majority-down-fsync",
            ChaosVerdict.UNAVAILABLE,
            "migration-stalls",
            ChaosVerdict.UNAVAILABLE);

    private static final List<String> LOCK_LOST_BY_REDIS = List.of(
            "server-restart",
            "snapshot-restart",
            "double-restart",
            "flush",
            "eviction",
            "address-moves",
            "paused-restart-long-grace",
            "failover",
            "failover-no-acks",
            "stale-replica-promoted",
            "manual-failover",
            "planned-failover",
            "restart-before-failover",
            "master-flushed",
            "cluster-failover",
            "cluster-failover-no-acks",
            "cluster-failover-forced");

    private static final List<ChaosTrial> PLAN =
            ChaosPlan.select(BACKENDS, List.of(), List.of()).trials();
    private static final List<ChaosTrial> OURS =
            PLAN.stream().filter(trial -> !trial.isControl()).toList();
    private static final List<ChaosTrial> CONTROLS =
            PLAN.stream().filter(ChaosTrial::isControl).toList();

    private static final List<Flaw> FLAWS = List.of(
            new Flaw(trial("v1", "race"), LOST_UPDATE),
            new Flaw(trial("v1", "holder-crash"), STUCK),
            new Flaw(trial("v1", "late-release"), OUTAGE),
            new Flaw(trial("setnx", "crash-while-acquiring"), STUCK),
            new Flaw(trial("v2", "late-release"), FOREIGN_RELEASE),
            new Flaw(trial("v3", "release-race"), FOREIGN_RELEASE),
            new Flaw(trial("v4", "partition"), LOST_UPDATE),
            new Flaw(trial("shedlock", "late-release"), FOREIGN_RELEASE),
            new Flaw(trial("v4", "failover"), LOST_UPDATE),
            new Flaw(trial("redisson", "interrupted-acquire"), STUCK),
            new Flaw(trial("spring", "holder-pause"), LOST_UPDATE),
            new Flaw(trial("redisson", "lost-reply"), OUTAGE),
            new Flaw(trial("redisson", "minority-frozen"), OUTAGE),
            new Flaw(trial("redisson-fenced", "holder-pause"), PAUSED_OVERLAP),
            new Flaw(trial("redisson-fenced", "stale-replica-promoted"), LOST_UPDATE));

    private static final List<ChaosTrial> FIXES = List.of(
            trial("setnx", "race"),
            trial("setnx", "holder-crash"),
            trial("v2", "crash-while-acquiring"),
            trial("v3", "late-release"),
            trial("v4", "release-race"),
            trial("redisson", "long-work"),
            trial("redisson", "reentry"),
            // Its replica check refuses a grant that no replica has.
            trial("redisson", "paused-failover"),
            // These have no local check, and ask the server before they write.
            trial("redisson", "partition"),
            trial("redisson-fenced", "partition"),
            trial("spring", "partition"),
            trial("shedlock-safe", "partition"),
            trial("spring", "late-release"),
            trial("shedlock-safe", "late-release"),
            // With a disk, Redis keeps the lock that it would otherwise lose.
            trial("redisson", "server-restart-fsync"),
            trial("spring", "server-restart-fsync"),
            trial("zookeeper", "race"),
            trial("etcd", "failover-while-held"),
            // Its server queues a waiter and sends no refusal.
            trial("postgres", "dead-waiters"));

    private static final Map<String, ChaosCell> CELLS = new HashMap<>();

    record Flaw(ChaosTrial trial, Anomaly anomaly) {}

    @BeforeAll
    static void play() throws Exception {
        List<ChaosTrial> trials = Stream.of(
                        PLAN, FLAWS.stream().map(Flaw::trial).toList(), FIXES)
                .flatMap(List::stream)
                .toList();
        Chaos.run(
                new ChaosPlan(trials, CELLS_AT_ONCE),
                HISTORIES,
                cell -> CELLS.put(cell.candidate() + "/" + cell.scenario(), cell));
    }

    @ParameterizedTest
    @FieldSource("OURS")
    void ourBackendsKeepTheirPromises(ChaosTrial trial) {
        ChaosCell cell = cell(trial);

        assertThat(new ChaosReport(List.of(cell)).failures()).isEmpty();
        assertThat(cell.verdict())
                .as("%s", cell)
                .isEqualTo(OUR_LIMITS.getOrDefault(cell.scenario(), ChaosVerdict.SAFE));
    }

    @ParameterizedTest
    @FieldSource("CONTROLS")
    void aLockThatAdmitsEverybodyIsBroken(ChaosTrial trial) {
        ChaosCell cell = cell(trial);

        assertThat(cell.verdict()).as("%s", cell).isEqualTo(ChaosVerdict.BROKEN);
        assertThat(cell.twoHolders()).isTrue();
        assertThat(cell.rigFailed()).isFalse();
    }

    @ParameterizedTest
    @FieldSource("BACKENDS")
    void onlyCellsWithOtherSettingsAreMarked(String backend) {
        assertThat(cell(trial(backend, "failover")).settings()).isEmpty();
        assertThat(cell(trial(backend, "cluster-failover")).settings()).isEmpty();
        assertThat(cell(trial(backend, "failover-no-acks")).settings()).containsExactly("replica acks 0");
    }

    @ParameterizedTest
    @FieldSource("FLAWS")
    void aLockIsCaughtInItsFlaw(Flaw flaw) throws IOException {
        ChaosCell cell = cell(flaw.trial());

        assertThat(judgement(cell).findings())
                .as("%s", cell)
                .extracting(Finding::anomaly)
                .startsWith(flaw.anomaly());
        assertThat(cell.verdict()).isEqualTo(flaw.anomaly().verdict());
        assertThat(new ChaosReport(List.of(cell)).failures()).isEmpty();
    }

    @ParameterizedTest
    @FieldSource("FIXES")
    void aLockPassesWhatItFixes(ChaosTrial trial) {
        assertThat(cell(trial).verdict()).as("%s", cell(trial)).isEqualTo(ChaosVerdict.SAFE);
    }

    @ParameterizedTest
    @FieldSource("BACKENDS")
    void withAllReplicasRequiredALaggingOneStopsEveryGrant(String backend) throws IOException {
        assertThat(eventsSinceTheFault(trial(backend, "stale-replica-all-acks")))
                .extracting(Event::type)
                .contains(Event.Type.FAILED)
                .doesNotContain(Event.Type.ACQUIRED, Event.Type.BUSY);
    }

    @ParameterizedTest
    @FieldSource("BACKENDS")
    void aRunningHolderKeepsALockThatRedisLoses(String backend) throws IOException {
        for (String scenario : LOCK_LOST_BY_REDIS) {
            List<Event> alices = eventsSinceTheFault(trial(backend, scenario)).stream()
                    .filter(event -> event.actor().equals("alice"))
                    .toList();

            assertThat(alices)
                    .as(scenario)
                    .extracting(Event::type)
                    .contains(Event.Type.WROTE)
                    .doesNotContain(Event.Type.LOST);
            assertThat(alices)
                    .as(scenario)
                    .filteredOn(event -> event.type() == Event.Type.RELEASED)
                    .isNotEmpty()
                    .allMatch(event -> event.note().isEmpty());
        }
    }

    @ParameterizedTest
    @FieldSource("BACKENDS")
    void aHolderThatIsCutOffStopsWithoutTheResourcesHelp(String backend) throws IOException {
        ChaosTrial partition = trial(backend, "partition");

        assertThat(eventsSinceTheFault(partition).stream()
                        .takeWhile(event -> event.type() != Event.Type.HEALED)
                        .filter(event -> event.actor().equals("alice")))
                .anyMatch(event -> event.type() == Event.Type.CHECKED && !event.held())
                .noneMatch(event -> event.type() == Event.Type.WROTE || event.type() == Event.Type.FENCED);
    }

    @ParameterizedTest
    @FieldSource("BACKENDS")
    void theRecoveryGraceShowsAsAnOutageWhileTheHolderKeepsItsLock(String backend) throws IOException {
        List<Event> events = new ArrayList<>();
        History.read(HISTORIES.resolve(cell(trial(backend, "flush")).history()), events::add);

        FaultCost cost = FaultCost.of(events).orElseThrow();

        assertThat(cost.holder()).isEqualTo(FaultCost.Holder.KEPT);
        assertThat(cost.outage().millis()).isGreaterThan(1000);
    }

    @Test
    void aPlainCounterRepeatsATokenWhenAStaleReplicaIsPromoted() throws IOException {
        assertThat(judgement(cell(trial("redisson-fenced", "stale-replica-promoted")))
                        .findings())
                .extracting(Finding::anomaly)
                .contains(Anomaly.TOKEN_ORDER);
    }

    private static List<Event> eventsSinceTheFault(ChaosTrial trial) throws IOException {
        List<Event> events = new ArrayList<>();
        History.read(HISTORIES.resolve(cell(trial).history()), events::add);
        return events.stream()
                .dropWhile(event -> event.type() != Event.Type.FAULT)
                .toList();
    }

    private static ChaosTrial trial(String candidate, String scenario) {
        return new ChaosTrial(Candidates.byId(candidate), Scenarios.byId(scenario));
    }

    private static ChaosCell cell(ChaosTrial trial) {
        return CELLS.get(trial.candidate().id() + "/" + trial.scenario().id());
    }

    private static Judgement judgement(ChaosCell cell) throws IOException {
        return Judge.files(List.of(HISTORIES.resolve(cell.history())));
    }
}
