package io.holdfast.bench.diff;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One figure of one benchmark cell, in both sets of results. */
record FigureChange(BenchRow cell, String figure, Estimate before, Estimate after, boolean higherIsFaster) {
    /** The spread of two or three forks is often narrower by chance, and a gate on it would fail at random. */
    private static final double LEAST_P99_ERROR = 0.1;

    private static final double STANDARD_ERRORS_AT_95_PERCENT = 1.96;

    /** {@code error} is null if the run could not estimate it. */
    record Estimate(double value, @Nullable Double error) {}

    /** The figures that both rows have, and that say how fast the lock is. */
    static List<FigureChange> allOf(BenchRow cell, Figures before, Figures after) {
        List<FigureChange> all = new ArrayList<>();
        if (!cell.setting().hasSetRate()) {
            all.add(new FigureChange(cell, "ops/s", throughput(before), throughput(after), true));
        }
        Figures.Service was = before.service();
        Figures.Service is = after.service();
        if (was == null || is == null) {
            return all;
        }
        all.add(new FigureChange(cell, "p99 us", p99(before, was), p99(after, is), false));
        all.add(new FigureChange(cell, "timeouts in 10,000", timeouts(before, was), timeouts(after, is), false));
        Figures.HighestRate kept = was.highestRate();
        Figures.HighestRate keeps = is.highestRate();
        if (kept != null && keeps != null) {
            boolean sameGoal = kept.p99Micros() == keeps.p99Micros();
            all.add(new FigureChange(
                    cell,
                    sameGoal ? "highest rate" : "highest rate, for another p99",
                    highestRate(kept, sameGoal),
                    highestRate(keeps, sameGoal),
                    true));
        }
        return all;
    }

    boolean isJudged() {
        return before.error != null && after.error != null;
    }

    /** Whether the gap is larger than the two errors together. */
    boolean isBeyondError() {
        return before.error != null
                && after.error != null
                && Math.abs(after.value - before.value) > before.error + after.error;
    }

    boolean isSlower() {
        return isBeyondError() && (after.value < before.value) == higherIsFaster;
    }

    private static Estimate throughput(Figures figures) {
        return new Estimate(figures.operationsPerSecond(), figures.error());
    }

    private static Estimate p99(Figures figures, Figures.Service service) {
        double p99 = figures.acquireMicros().p99();
        Double spread = service.p99ErrorMicros();
        return new Estimate(p99, spread == null ? null : Math.max(spread, LEAST_P99_ERROR * p99));
    }

    /** The error of one search is only its last step, while a single stall can halve its result. */
    private static Estimate highestRate(Figures.HighestRate rate, boolean sameGoal) {
        return new Estimate(rate.perSecond(), sameGoal && rate.searches() > 1 ? rate.error() : null);
    }

    /** The error is that of a count of rare events. */
    private static Estimate timeouts(Figures figures, Figures.Service service) {
        double scale = 10_000.0 / Math.max(1, figures.acquireMicros().samples());
        return new Estimate(
                service.timeouts() * scale,
                STANDARD_ERRORS_AT_95_PERCENT * Math.sqrt((double) service.timeouts()) * scale);
    }
}
