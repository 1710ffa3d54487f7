package io.holdfast.bench.results;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One cell of the benchmarks, with either figures or the reason why there are none.
 *
 * @param ratioToRedisson null unless this run measured both this cell and plain Redisson in the same setting
 * @param ratioToOneLock null unless this is a hierarchy, and this run measured its work under one lock too
 * @param lack why the candidate has no lock of the workload's kind, which is not a failure
 */
public record BenchRow(
        String candidate,
        Setting setting,
        @Nullable Figures figures,
        @Nullable Double ratioToRedisson,
        @Nullable Double ratioToOneLock,
        @Nullable String failure,
        @Nullable String lack) {
    public static final String BASELINE = "redisson";

    private static final String HIERARCHY = "hierarchy";
    private static final String ONE_LOCK = "one-lock";

    public static BenchRow measured(String candidate, Setting setting, Figures figures) {
        return new BenchRow(candidate, setting, figures, null, null, null, null);
    }

    public static BenchRow failed(String candidate, Setting setting, String failure) {
        return new BenchRow(candidate, setting, null, null, null, LocalDetails.removeFrom(failure), null);
    }

    public static BenchRow lacking(String candidate, Setting setting, String lack) {
        return new BenchRow(candidate, setting, null, null, null, null, lack);
    }

    /** The rows of one run, each with its ratios. */
    public static List<BenchRow> withRatios(List<BenchRow> rows) {
        return rows.stream().map(row -> row.comparedWith(rows)).toList();
    }

    private BenchRow comparedWith(List<BenchRow> rows) {
        Double toOneLock =
                setting.workload().equals(HIERARCHY) ? ratioTo(candidate, setting.withWorkload(ONE_LOCK), rows) : null;
        return new BenchRow(candidate, setting, figures, ratioTo(BASELINE, setting, rows), toOneLock, failure, lack);
    }

    private @Nullable Double ratioTo(String otherCandidate, Setting otherSetting, List<BenchRow> rows) {
        for (BenchRow other : rows) {
            if (other.candidate.equals(otherCandidate)
                    && other.setting.equals(otherSetting)
                    && other.figures != null
                    && figures != null) {
                return figures.operationsPerSecond() / other.figures.operationsPerSecond();
            }
        }
        return null;
    }
}
