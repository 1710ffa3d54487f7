package io.holdfast.bench.results;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One cell of the benchmarks, with either figures or the reason why there are none.
 *
 * @param ratioToRedisson null unless this run measured both this cell and plain Redisson in the same setting
 */
public record BenchRow(
        String candidate,
        Setting setting,
        @Nullable Figures figures,
        @Nullable Double ratioToRedisson,
        @Nullable String failure) {
    public static final String BASELINE = "redisson";

    public static BenchRow measured(String candidate, Setting setting, Figures figures) {
        return new BenchRow(candidate, setting, figures, null, null);
    }

    public static BenchRow failed(String candidate, Setting setting, String failure) {
        return new BenchRow(candidate, setting, null, null, LocalDetails.removeFrom(failure));
    }

    /** The rows of one run, each with its ratio. */
    public static List<BenchRow> withRatios(List<BenchRow> rows) {
        return rows.stream().map(row -> row.comparedWith(rows)).toList();
    }

    private BenchRow comparedWith(List<BenchRow> rows) {
        for (BenchRow other : rows) {
            if (other.candidate.equals(BASELINE)
                    && other.setting.equals(setting)
                    && other.figures != null
                    && figures != null) {
                double ratio = figures.operationsPerSecond() / other.figures.operationsPerSecond();
                return new BenchRow(candidate, setting, figures, ratio, null);
            }
        }
        return this;
    }
}
