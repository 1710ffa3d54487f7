package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.measure.Job;
import io.holdfast.bench.measure.Schedule;
import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.results.Setting;
import io.holdfast.chaos.ChaosPlan;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComparePlansTest {
    private final List<Job> full = ComparePlans.full().jobs();

    @Test
    void theFullSetHasNoCellTwiceAndNoneThatCannotBeStarted() {
        assertThat(full).extracting(Job::cell).doesNotHaveDuplicates();
        assertThat(full)
                .allMatch(job -> job.cell().candidate().supports(job.cell().layout()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"alone", "many-names", "hot-clients", "hot-threads", "orders", "fresh-names"})
    void aHeadlineCellHasThreeForksThatNoTimeLimitDrops(String workload) {
        List<String> kept = Schedule.of(full).stream()
                .filter(step -> step instanceof Schedule.Timing && !BenchPlan.mayDrop(step))
                .map(step -> ((Schedule.Timing) step).job().cell())
                .filter(cell -> cell.setting().equals(Setting.plain("single", workload)))
                .map(cell -> cell.candidate().id())
                .toList();

        for (String candidate : List.of(
                "jedis",
                "lettuce",
                "redisson",
                "spring",
                "spring-spin",
                "spring-default",
                "shedlock",
                "postgres",
                "v4")) {
            assertThat(kept).filteredOn(candidate::equals).hasSize(3);
        }
        assertThat(candidatesOn(Setting.plain("single", workload))).contains("etcd", "zookeeper");
        assertThat(candidatesOn(Setting.plain("master-replica", workload))).contains("etcd", "zookeeper");
    }

    @Test
    void theOtherRowsOfTheHeadlineHaveThreeForksToo() {
        assertThat(full)
                .filteredOn(job ->
                        job.cell().setting().rttMicros() > 0 || job.cell().workload() == Workload.READ_MOSTLY)
                .isNotEmpty()
                .allMatch(job -> job.effort().forks() == 3);
        assertThat(full)
                .filteredOn(job ->
                        job.cell().workload() == Workload.ORDERS && job.effort().searches() > 0)
                .isNotEmpty()
                .allMatch(job -> job.effort().searches() == 3);
    }

    @Test
    void theFullSetHasAVeryBusyNameBehindADelayAndAFloorForRedisCpu() {
        Setting busy = full.stream()
                .map(job -> job.cell().setting())
                .filter(setting -> setting.hasSetRate() && setting.rttMicros() == 1000)
                .findFirst()
                .orElseThrow();

        assertThat(busy.variationOrNone().ordersOrUsual().hottestBusy()).isCloseTo(0.8, within(0.005));
        assertThat(candidatesOn(busy)).contains("jedis", "lettuce", "redisson", "redisson-fair", "spring", "v4");
        assertThat(candidatesOn(Setting.plain("single", "fresh-names"))).contains("v4-pipelined");
    }

    @Test
    void theFullSetHasEveryPartThatCanBeNamed() {
        assertThat(ComparePlans.full().parts())
                .contains("reentry", "hierarchy", "read-mostly", "delay", "threads", "clients", "held", "awaited");
    }

    @Test
    void theQuickComparisonIsPlannedToEndWellWithinTenMinutes() {
        Duration faults = ChaosPlan.quick().withParallelism(8).estimate();

        assertThat(ComparePlans.quick().estimate().plus(faults)).isLessThan(Duration.ofSeconds(570));
    }

    @Test
    void theQuickSelectionHasEveryCandidateOnEveryTopologyAndTheBusiestWorkloadsOnOneServer() {
        List<Cell> cells = ComparePlans.quick().cells();

        assertThat(cells.stream().map(Cell::setting).distinct())
                .extracting(setting -> setting.topology() + " " + setting.workload())
                .containsExactly(
                        "single many-names",
                        "single hot-threads",
                        "single alone",
                        "master-replica alone",
                        "five-master alone",
                        "cluster alone",
                        "single orders",
                        "single fresh-names");
        assertThat(cells).filteredOn(cell -> cell.workload() == Workload.ALONE).hasSize(16);
    }

    private List<String> candidatesOn(Setting setting) {
        return full.stream()
                .filter(job -> job.cell().setting().equals(setting))
                .map(job -> job.cell().candidate().id())
                .toList();
    }
}
