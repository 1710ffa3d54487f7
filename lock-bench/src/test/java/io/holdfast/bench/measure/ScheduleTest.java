package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.Setting;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScheduleTest {

    @Test
    void eachRoundWarmsItsJvmsAndThenTakesComparedCellsTogetherInTheOtherOrder() {
        List<Schedule.Step> steps = Schedule.of(List.of(
                job("jedis", "alone", 2),
                job("redisson", "alone", 2),
                job("v4", "alone", 1),
                job("jedis-fair", "many-names", 1),
                job("jedis", "hierarchy", 2),
                job("redisson", "hierarchy", 2)));

        assertThat(steps)
                .map(ScheduleTest::describe)
                .containsExactly(
                        "warm jedis [ALONE, HIERARCHY]",
                        "warm redisson [ALONE]",
                        "jedis ALONE",
                        "redisson ALONE",
                        "jedis HIERARCHY",
                        "warm jedis [ALONE, MANY_NAMES, HIERARCHY]",
                        "warm redisson [ALONE]",
                        "warm v4 [ALONE]",
                        "v4 ALONE",
                        "redisson ALONE",
                        "jedis ALONE",
                        "jedis-fair MANY_NAMES",
                        "jedis HIERARCHY");
    }

    private static String describe(Schedule.Step step) {
        if (step instanceof Schedule.Rehearsal rehearsal) {
            return "warm " + rehearsal.jvm() + " "
                    + rehearsal.cells().stream().map(Cell::workload).toList();
        }
        Job job = ((Schedule.Timing) step).job();
        return job.cell().candidate().id() + " " + job.cell().workload();
    }

    @Test
    void cellsThatBringNewCodeMayWarmUpForLonger() {
        assertThat(Stream.of(
                                Setting.plain("single", "many-names"),
                                Setting.plain("cluster", "alone"),
                                Setting.plain("cluster", "many-names"),
                                Setting.plain("single", "read-mostly"),
                                Setting.plain("single", "hierarchy"))
                        .map(setting -> ForkRequest.toMeasure(Cell.of("jedis", setting), Effort.FULL, 0))
                        .map(request -> request.warmUpLimit().toSeconds()))
                .containsExactly(5L, 5L, 20L, 20L, 20L);
    }

    private static Job job(String candidate, String workload, int forks) {
        return new Job(Cell.of(candidate, Setting.plain("single", workload)), Effort.FULL.withForks(forks));
    }
}
