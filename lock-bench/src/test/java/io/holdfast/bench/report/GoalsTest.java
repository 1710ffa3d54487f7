package io.holdfast.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.Axis;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.Variation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GoalsTest {
    private static final Setting ALONE = Setting.plain("single", "alone");
    private static final Setting MANY_NAMES = Setting.plain("single", "many-names");

    @Test
    void aRatioIsJudgedAgainstItsBarAndGivenForEachRound() {
        assertThat(goals(
                        row("jedis", ALONE, 1, 800, 900),
                        row("v4", ALONE, 1, 1000, 1000),
                        row("redisson", ALONE, 1, 400, 800),
                        row("lettuce", ALONE, 1, 600)))
                .containsExactly(
                        "| single | alone | jedis | ops/s over v4 | at least 0.85 | 0.85 | 0.80, 0.90 | met |",
                        "| single | alone | jedis | ops/s over redisson | at least 1.70 | 1.41 | 2.00, 1.13 | falls short |",
                        "| single | alone | lettuce | ops/s over redisson | above 1.00 | 1.00 | - | falls short |");
    }

    @Test
    void latencyFairnessAndCommandsHaveBarsOfTheirOwn() {
        Setting delayed = new Setting("single", "hot-threads", 1000, null);

        assertThat(goals(
                        row("jedis", delayed, 1, 1000),
                        row("redisson", delayed, 20, 100),
                        row("lettuce", delayed, 1, 760),
                        row("jedis", Setting.plain("single", "reentry"), 1, 1000)))
                .map(line -> line.split("\\| ", 4)[3])
                .containsExactly(
                        "jedis | ops/s over redisson | at least 12.00 | 10.00 | - | falls short |",
                        "jedis | p99 over redisson's | at most 0.10 | 0.05 | - | met |",
                        "jedis | fairness | at least 0.80 | 0.70 | - | falls short |",
                        "jedis | commands per operation | at most 0.00 | 2.00 | - | falls short |",
                        "lettuce | ops/s over jedis | at least 0.75 | 0.76 | - | met |");
    }

    @Test
    void frozenMastersAreComparedWithHealthyOnesAndAFailedRivalWithNothing() {
        Setting healthy = Setting.plain("five-master", "alone");

        assertThat(goals(
                        row("jedis", healthy, 1, 1000),
                        BenchRow.failed("redisson", healthy, "It hung."),
                        row("jedis", healthy.with(new Variation(0, 0, 0, 0, 0, 2)), 1, 900)))
                .map(line -> line.split("\\| ", 5)[4])
                .containsExactly(
                        "ops/s over redisson | at least 5.00 | - | - | not measured |",
                        "ops/s over its healthy rate | at least 0.80 | 0.90 | - | met |");
    }

    @Test
    void aCurveIsFlatIfNoTenfoldStepRaisesTheCostMuch() {
        BenchRow[] rows = {
            row("jedis", Axis.AWAITED.move(MANY_NAMES, 10), 10, 900),
            row("jedis", Axis.AWAITED.move(MANY_NAMES, 1000), 12, 800),
            row("jedis", Axis.AWAITED.move(MANY_NAMES, 10_000), 60, 100),
            BenchRow.overloaded("jedis", Axis.AWAITED.move(MANY_NAMES, 100_000), null, "No answer.")
        };

        assertThat(goals(rows))
                .map(line -> line.split("\\| ", 5)[4])
                .containsExactly(
                        "cost over that with 10 | at most 1.50 | 1.20 | - | met |",
                        "cost over that with 1,000 | at most 1.50 | 5.00 | - | falls short |",
                        "cost over that with 10,000 | at most 1.50 | overloaded | - | falls short |");
        assertThat(Curve.allIn(List.of(rows)))
                .singleElement()
                .satisfies(curve -> assertThat(curve.table(List.of(rows)).toMarkdown())
                        .contains(
                                "| figure | candidate | 10 | 1,000 | 10,000 | 100,000 |",
                                "| ops/s | jedis | 900 | 800 | 100 | overloaded |"));
    }

    @Test
    void roundingNeverMeetsAGoal() {
        assertThat(goals(row("jedis", ALONE, 1, 849.9), row("v4", ALONE, 1, 1000)))
                .containsExactly("| single | alone | jedis | ops/s over v4 | at least 0.85 | 0.84 | - | falls short |");
    }

    @Test
    void aFigureUnderLessLoadThanWasAskedForIsShownAndMeetsNoGoal() {
        BenchRow light = row("jedis", Axis.AWAITED.move(MANY_NAMES, 10), 10, 900);
        BenchRow[] rows = {
            light, BenchRow.overloaded("jedis", Axis.AWAITED.move(MANY_NAMES, 100_000), light.figures(), "Only 5.")
        };

        assertThat(goals(rows)).singleElement().asString().endsWith("| 1.00 (overloaded) | - | falls short |");
        assertThat(Curve.allIn(List.of(rows)).get(0).table(List.of(rows)).toMarkdown())
                .contains("| ops/s | jedis | 900 | 900 (overloaded) |");
    }

    @Test
    void anOverloadedCellIsNothingToCompareWith() {
        BenchRow slow = row("v4", ALONE, 1, 10);

        assertThat(goals(row("jedis", ALONE, 1, 900), BenchRow.overloaded("v4", ALONE, slow.figures(), "Only 5.")))
                .containsExactly("| single | alone | jedis | ops/s over v4 | at least 0.85 | - | - | not measured |");
    }

    @Test
    void theLeadMustShrinkWithLongerWork() {
        Setting usual = Setting.plain("single", "hot-threads");
        Setting longer = usual.with(new Variation(0, 0, 1000, 0, 0, 0));

        assertThat(goals(
                        row("jedis", usual, 1, 8000),
                        row("redisson", usual, 1, 1000),
                        row("jedis", longer, 1, 900),
                        row("redisson", longer, 1, 450)))
                .last()
                .asString()
                .endsWith("| lead over that with the usual work | below 1.00 | 0.25 | - | met |");
    }

    @Test
    void theAdapterIsSetAgainstPlainRedisson() {
        List<BenchRow> rows = List.of(row("redisson-adapter", ALONE, 3, 700), row("redisson", ALONE, 2, 1000));

        assertThat(BenchTables.adapter(rows).toMarkdown())
                .contains("| single | alone | 0.70x | 1.50x | 1.00x | 1.50x | 1.00x |");
    }

    private static List<String> goals(BenchRow... rows) {
        return Goals.of(BenchRow.withRatios(List.of(rows)))
                .toMarkdown()
                .lines()
                .skip(2)
                .toList();
    }

    /** {@code price} is both the p99 and the Redis CPU. */
    private static BenchRow row(String candidate, Setting setting, double price, double... forks) {
        return BenchRow.measured(
                candidate,
                setting,
                new Figures(
                        Arrays.stream(forks).average().orElseThrow(),
                        1,
                        new Figures.Latency(1, price, price, 4),
                        2.0,
                        Map.of(),
                        1,
                        0,
                        null,
                        new Figures.Cost(price, 100, 0.7),
                        null,
                        Arrays.stream(forks)
                                .mapToObj(rate -> new Figures.Fork(List.of(rate), 1, true, 0))
                                .toList(),
                        null));
    }
}
