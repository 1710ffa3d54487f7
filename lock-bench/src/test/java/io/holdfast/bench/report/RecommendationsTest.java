package io.holdfast.bench.report;

import static io.holdfast.bench.report.MadeUp.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Setting;
import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.scenario.Scenario;
import io.holdfast.chaos.scenario.Scenarios;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecommendationsTest {
    private static final Need NEED = Need.FAILOVER;
    private static final Setting DECIDING = NEED.settings().get(0);

    private final List<ChaosRow> faults = new ArrayList<>();
    private final List<BenchRow> benchmarks = new ArrayList<>();

    /** Every error is 50. A speed of 0 was not measured. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            safe safe               | 1000 | safe safe                     | 899  | Holdfast jedis
            safe safe               | 1000 | safe safe                     | 900  | A tie: Holdfast jedis and rival
            safe safe               | 1000 | safe safe                     | 1100 | A tie: rival and Holdfast jedis
            safe safe               | 1000 | safe safe                     | 1101 | rival
            safe fenced             | 9000 | safe safe                     | 10   | rival
            safe fenced             | 9000 | safe unavailable              | 10   | rival
            safe unavailable        | 9000 | safe not-applicable           | 10   | Holdfast jedis
            fenced safe             | 9000 | safe not-applicable           | 10   | rival (1 of 2 faults apply)
            safe broken             | 9000 | fenced fenced                 | 10   | rival
            safe fenced             | 10   | safe broken                   | 9000 | Holdfast jedis
            safe fenced             | 10   | safe                          | 9000 | Holdfast jedis
            safe safe               | 0    | safe safe                     | 0    | A tie: Holdfast jedis and rival
            safe safe               | 0    | safe safe                     | 10   | rival
            safe broken             | 1000 | broken safe                   | 1000 | No candidate qualifies
            safe unknown            | 1000 | safe a-newer-verdict          | 1000 | No candidate qualifies
            unavailable unavailable | 1000 | not-applicable not-applicable | 1000 | No candidate qualifies
            """)
    void theRulesPickTheAnswer(String ours, double ourSpeed, String theirs, double theirSpeed, String answer) {
        enter("jedis", ours, ourSpeed);
        enter("rival", theirs, theirSpeed);

        assertThat(answer().verdict()).isEqualTo(answer);
    }

    @Test
    void aWinnerOfBothWorkloadsIsCalledUnevenOnce() {
        enter("zookeeper", "safe safe", 0);
        NEED.settings()
                .forEach(setting ->
                        benchmarks.add(BenchRow.measured("zookeeper", setting, MadeUp.figures(500, 50, 0.02))));

        assertThat(lines(answer()))
                .filteredOn(line -> line.contains("serves unevenly"))
                .hasSize(1);
    }

    @Test
    void whatSpeaksAgainstTheWinnerStandsBesideIt() {
        enter("zookeeper", "safe safe", 0);
        benchmarks.add(BenchRow.measured("zookeeper", DECIDING, MadeUp.figures(500, 50, 0.02)));
        faults.add(MadeUp.fault("zookeeper", "owner-thread-dies", "single", "broken"));
        faults.add(MadeUp.fault("zookeeper", "holder-pause", "single", "fenced"));
        faults.add(MadeUp.fault("zookeeper", "long-work", "single", "not-applicable"));
        enter("other", "safe safe", 0);
        benchmarks.add(MadeUp.timed("other", NEED.settings().get(1), 70, 5));
        enter("jedis", "safe fenced", 9000);
        enter("spring", "broken safe", 8000);

        assertThat(lines(answer()))
                .containsExactly(
                        "Faults: safe under 2 of 2",
                        "Speed (many-names on master-replica): zookeeper at 500 ± 50 ops/s",
                        "On alone instead: other at 70 ± 5 ops/s",
                        "But zookeeper serves unevenly: its slowest thread had 2% of the fastest one's turns, and one call"
                                + " in 1,000 waited 3 s or more",
                        "Beyond this need, zookeeper is broken under: owner-thread-dies",
                        "Beyond this need, zookeeper is fenced under: holder-pause",
                        "Lacks: renewal",
                        "Next best: Holdfast jedis at 9,000 ± 50 ops/s: safe under 1 of 2; fenced under failover-while-held",
                        "As safe, but not timed: other",
                        "Faster, but broken: spring",
                        "Not in this run: "
                                + CandidateNames.list(
                                        NEED.faults().subList(2, NEED.faults().size())));
    }

    @Test
    void aPausedHolderCountsAsLostDataAndTheAnswerGivesItsCostAndWhatADiskChanges() {
        String disk = "It syncs its log.";
        faults.add(costly("zookeeper", "server-restart", new ChaosRow.Cost(2300L, true, "warned"), disk));
        faults.add(costly("zookeeper", "paused-restart", new ChaosRow.Cost(9050L, false, "kept"), disk));
        faults.add(costly("jedis", "server-restart", new ChaosRow.Cost(1500L, true, "kept"), null));
        faults.add(MadeUp.fault("jedis", "paused-restart", "single", "fenced"));
        faults.add(MadeUp.fault("redisson", "server-restart", "single", "broken"));
        faults.add(costly("redisson", "server-restart-fsync", null, disk));

        Card answer = Recommendations.to(Need.LOST_DATA, faults, benchmarks);

        assertThat(answer.verdict()).isEqualTo("zookeeper");
        assertThat(lines(answer))
                .contains(
                        "Cost under these faults: longest without a grant over 9.0 s (paused-restart); furthest behind another safe"
                                + " lock under server-restart (2.3 s against 1.5 s for Holdfast jedis); the holder kept its lock under 1 of them;"
                                + " the holder was told to stop under server-restart",
                        "Had a disk: It syncs its log.",
                        "With a disk under Redis: safe under server-restart-fsync: redisson");
    }

    private static ChaosRow costly(String candidate, String scenario, ChaosRow.Cost cost, String disk) {
        return MadeUp.fault(candidate, scenario, "single", "safe", null, cost, disk);
    }

    @Test
    void holdfastIsNoAnswerWhereALeaseThatEndsEarlyBreaksIt() {
        faults.add(MadeUp.fault("jedis", "minority-down", "five-master", "safe"));
        faults.add(MadeUp.fault("jedis", "lease-ends-early", "five-master", "broken"));

        Card answer = Recommendations.to(Need.LOST_MASTERS, faults, benchmarks);

        assertThat(answer.verdict()).isEqualTo("No candidate qualifies");
        assertThat(lines(answer)).contains("Closest: Holdfast jedis: broken under lease-ends-early");
    }

    @Test
    void aWinnerThatLosesOnTheNeedsOtherWorkloadSharesTheAnswer() {
        enter("jedis", "safe safe", 9000);
        enter("rival", "safe safe", 1000);
        benchmarks.add(MadeUp.timed("jedis", NEED.settings().get(1), 500, 5));
        benchmarks.add(MadeUp.timed("rival", NEED.settings().get(1), 900, 5));

        assertThat(answer().verdict()).isEqualTo("Holdfast jedis on many-names; rival on alone");
    }

    @Test
    void anAnswerFromSomeOfItsFaultsSaysSo() {
        enter("jedis", "safe safe", 0);

        assertThat(answer().toString())
                .contains("provisional: this run has only 2 of its "
                        + NEED.faults().size());
    }

    @Test
    void aLockWhoseBenchmarkFailedIsOut() {
        enter("mine", "safe safe", 0);
        benchmarks.add(BenchRow.failed("mine", DECIDING, "Overlap"));
        enter("jedis", "safe fenced", 0);

        assertThat(answer().verdict()).isEqualTo("Holdfast jedis");
        assertThat(Recommendations.standings(NEED, faults, benchmarks).toText()).contains("out: its benchmark failed");
    }

    @Test
    void rivalsThatAreOnlySlowerOrLackAVerdictAreNamed() {
        enter("jedis", "safe safe", 9000);
        enter("lettuce", "safe safe", 8000);
        enter("zookeeper", "safe safe", 1000);
        enter("etcd", "safe unknown", 1000);

        assertThat(lines(answer())).contains("As safe, but slower: zookeeper", "Out for want of a verdict: etcd");
    }

    @Test
    void speedAloneIsNoAnswer() {
        benchmarks.add(MadeUp.timed("jedis", DECIDING, 1000, 50));

        assertThat(answer().verdict()).startsWith("No answer");
        assertThat(lines(answer()).get(0)).contains("Holdfast jedis at 1,000", "not put through these faults");
    }

    @Test
    void theNamesThatTheRulesRestOnExist() {
        for (Need need : Need.values()) {
            assertThat(Scenarios.all())
                    .extracting(Scenario::id)
                    .containsAll(need.faults())
                    .containsAll(need.faultsWithADisk());
        }
        assertThat(CandidateNames.OURS)
                .allSatisfy(id -> assertThat(Candidates.byId(id).origin()).isEqualTo(Candidate.Origin.HOLDFAST));
    }

    private void enter(String candidate, String verdicts, double speed) {
        String[] each = verdicts.split(" ");
        for (int i = 0; i < each.length; i++) {
            faults.add(MadeUp.fault(candidate, NEED.faults().get(i), DECIDING.topology(), each[i]));
        }
        if (speed > 0) {
            benchmarks.add(MadeUp.timed(candidate, DECIDING, speed, 50));
        }
    }

    private Card answer() {
        return Recommendations.to(NEED, faults, benchmarks);
    }
}
