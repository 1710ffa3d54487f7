package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.holdfast.bench.measure.ForkRequest.Outcome;
import io.holdfast.bench.results.Axis;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForkSummaryTest {
    private static final Setting SETTING = Setting.plain("single", "hot-threads");
    private static final Cell CELL = Cell.of("jedis", SETTING);

    @Test
    void theErrorOfOneForkIsTheIntervalOfItsIterations() {
        Figures figures =
                ForkSummary.of(CELL, List.of(fork(90.0, 100.0, 110.0))).figures();

        assertThat(figures.operationsPerSecond()).isEqualTo(100);
        assertThat(figures.error()).isCloseTo(4.303 * 10 / Math.sqrt(3), within(0.1));
    }

    @Test
    void theErrorCoversEveryFork() {
        Outcome slow = fork(100.0, 100.0, 100.0, 100.0, 100.0, 100.0);
        Outcome fast = fork(200.0, 200.0, 200.0, 200.0, 200.0, 200.0);

        Figures figures = ForkSummary.of(CELL, List.of(slow, fast)).figures();

        assertThat(figures.operationsPerSecond()).isEqualTo(150);
        assertThat(figures.error()).isEqualTo(50);
    }

    @ParameterizedTest
    @CsvSource({"100000, No answer., true", "100000, Overlap: two., false", "1000, No answer., false"})
    void onlyVeryManyWaitersExcuseAFailureAndNeverAnOverlap(int awaited, String failure, boolean excused) {
        Cell cell = Cell.of("jedis", Axis.AWAITED.move(SETTING, awaited));

        BenchRow row = ForkSummary.of(cell, List.of(fork(1.0, 1.0, 1.0), Outcome.failed(failure)));

        assertThat(row.figures()).isNull();
        assertThat(row.overload()).isEqualTo(excused ? failure : null);
        assertThat(row.failure()).isEqualTo(excused ? null : failure);
    }

    @Test
    void missingWaitersLeaveTheFiguresOfAnOverloadedCellAndFailAnyOther() {
        List<Outcome> forks = List.of(forkLacking("Only 5.", 7.0, 7.0, 7.0));

        BenchRow large = ForkSummary.of(Cell.of("jedis", Axis.AWAITED.move(SETTING, 100_000)), forks);
        BenchRow small = ForkSummary.of(Cell.of("jedis", Axis.AWAITED.move(SETTING, 10)), forks);

        assertThat(large.overload()).isEqualTo("Only 5.");
        assertThat(large.figures().operationsPerSecond()).isEqualTo(7);
        assertThat(small.failure()).isEqualTo("Only 5.");
        assertThat(small.figures()).isNull();
    }

    @Test
    void ordersAddUpTheirTimeoutsAndTheErrorsCoverEveryFork() {
        Cell orders = Cell.of("jedis", Setting.plain("single", "orders"));

        Figures.Service service = ForkSummary.of(
                        orders,
                        List.of(
                                served(10, 1, null),
                                served(12, 0, new RateSearch.Outcome(50_000, 400, 25)),
                                served(30, 2, new RateSearch.Outcome(50_000, 500, 25))))
                .figures()
                .service();

        assertThat(service.timeouts()).isEqualTo(3);
        assertThat(service.p99ErrorMicros()).isCloseTo(20_000, within(300.0));
        assertThat(service.highestRate()).isEqualTo(new Figures.HighestRate(50_000, 450, 50, 2));
    }

    private static Outcome served(long waitMillis, long timeouts, RateSearch.Outcome search) {
        Histogram waits = ForkMetrics.newHistogram();
        waits.recordValue(waitMillis * 1_000_000);
        Outcome usual = fork(200.0, 200.0, 200.0);
        ForkMetrics notes = new ForkMetrics(
                ForkMetrics.encode(waits),
                timeouts,
                usual.notes().count(),
                null,
                usual.notes().cost(),
                List.of(),
                search,
                null);
        return new Outcome(usual.timing(), notes, null);
    }

    private static Outcome fork(Double... iterations) {
        return forkLacking(null, iterations);
    }

    private static Outcome forkLacking(String shortfall, Double... iterations) {
        ForkMetrics notes = new ForkMetrics(
                ForkMetrics.encode(ForkMetrics.newHistogram()),
                0,
                new CommandCount(1, Map.of()),
                null,
                new Figures.Cost(1.0, 1, null),
                List.of(),
                null,
                shortfall);
        return new Outcome(new Figures.Fork(List.of(iterations), 1, true, 0), notes, null);
    }
}
