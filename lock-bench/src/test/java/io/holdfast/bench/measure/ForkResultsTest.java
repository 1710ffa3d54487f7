package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.measure.ForkRequest.Outcome;
import io.holdfast.bench.results.Setting;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which forks a resumed run keeps. */
class ForkResultsTest {
    private static final Outcome FORK = new Outcome(null, null, null);

    @Test
    void aRoundThatOneSideOfARatioLacksIsMeasuredAgainOnBothSides() {
        List<Job> jobs = List.of(
                job("jedis", "alone", 2),
                job("redisson", "alone", 2),
                job("v4", "alone", 1),
                job("jedis", "reentry", 2));

        assertThat(left(jobs, had(jobs.get(0), 1), had(jobs.get(1), 2), had(jobs.get(2), 1), had(jobs.get(3), 2)))
                .containsExactly(
                        "1 warm jedis",
                        "1 warm redisson",
                        "1 warm v4",
                        "1 v4 alone",
                        "1 redisson alone",
                        "1 jedis alone");
    }

    @Test
    void aCellOfOneForkThatHasNotHadItsTurnCostsTheOthersNoEarlierRound() {
        List<Job> jobs = List.of(job("jedis", "alone", 3), job("v4", "alone", 1));

        assertThat(left(jobs, had(jobs.get(0), 2)))
                .containsExactly("2 warm jedis", "2 warm v4", "2 jedis alone", "2 v4 alone");
    }

    @Test
    void aHierarchyGoesWithItsOneLockAndACellThatCannotRunHoldsNothingUp() {
        List<Job> jobs =
                List.of(job("jedis", "hierarchy", 1), job("redisson", "hierarchy", 1), job("jedis", "one-lock", 1));

        assertThat(left(jobs, had(jobs.get(0), 1)))
                .containsExactly("0 warm jedis", "0 jedis hierarchy", "0 jedis one-lock");
        assertThat(left(jobs, had(jobs.get(0), 1), had(jobs.get(2), 1))).isEmpty();
    }

    @Test
    void aFailedCellStaysFailedAndCostsTheOthersNothing() {
        List<Job> jobs = List.of(job("jedis", "alone", 3), job("v4", "alone", 3));
        CellForks failed = new CellForks("v4", jobs.get(1).cell().setting(), List.of(Outcome.failed("It hung.")));

        assertThat(left(jobs, had(jobs.get(0), 2), failed)).containsExactly("2 warm jedis", "2 jedis alone");
    }

    @Test
    void aFreshRunHasEveryStep() {
        List<Job> jobs = List.of(job("jedis", "alone", 2), job("redisson", "alone", 1), job("jedis", "reentry", 2));

        assertThat(Schedule.remaining(jobs, ForkResults.resuming(jobs, List.of())))
                .isEqualTo(Schedule.of(jobs));
    }

    private static List<String> left(List<Job> jobs, CellForks... earlier) {
        return Schedule.remaining(jobs, ForkResults.resuming(jobs, List.of(earlier))).stream()
                .map(step -> step.round() + " " + describe(step))
                .toList();
    }

    private static String describe(Schedule.Step step) {
        if (step instanceof Schedule.Timing timing) {
            Cell cell = timing.job().cell();
            return cell.candidate().id() + " " + cell.workload().id();
        }
        return "warm " + ((Schedule.Rehearsal) step).jvm();
    }

    private static CellForks had(Job job, int forks) {
        return new CellForks(job.cell().candidate().id(), job.cell().setting(), Collections.nCopies(forks, FORK));
    }

    private static Job job(String candidate, String workload, int forks) {
        return new Job(Cell.of(candidate, Setting.plain("single", workload)), Effort.QUICK.withForks(forks));
    }
}
