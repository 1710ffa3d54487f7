package io.holdfast.bench.results;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One cell of the benchmarks, with either figures or the reason why there are none.
 *
 * @param ratioToRedisson null unless this run measured both this cell and plain Redisson in the same setting,
 *     which has no set rate
 * @param ratioToOneLock null unless this is a hierarchy, and this run measured its work under one lock too
 * @param lack why the candidate has no lock of the workload's kind, which is not a failure
 * @param overload what gave way in a cell that asks for more than one machine may have, which is a result too;
 *     any figures are those of the load that was left
 * @param log the file of a cell that failed or was overloaded, from the output folder
 */
public record BenchRow(
        String candidate,
        Setting setting,
        @Nullable Figures figures,
        @Nullable Double ratioToRedisson,
        @Nullable Double ratioToOneLock,
        @Nullable String failure,
        @Nullable String lack,
        @Nullable String overload,
        @Nullable String log) {
    public static final String BASELINE = "redisson";

    private static final String HIERARCHY = "hierarchy";
    private static final String ONE_LOCK = "one-lock";

    public static BenchRow measured(String candidate, Setting setting, Figures figures) {
        return new BenchRow(candidate, setting, figures, null, null, null, null, null, null);
    }

    public static BenchRow failed(String candidate, Setting setting, String failure) {
        return new BenchRow(candidate, setting, null, null, null, LocalDetails.removeFrom(failure), null, null, null);
    }

    public static BenchRow lacking(String candidate, Setting setting, String lack) {
        return new BenchRow(candidate, setting, null, null, null, null, lack, null, null);
    }

    public static BenchRow overloaded(String candidate, Setting setting, @Nullable Figures figures, String overload) {
        return new BenchRow(
                candidate, setting, figures, null, null, null, null, LocalDetails.removeFrom(overload), null);
    }

    public BenchRow withLog(String file) {
        return new BenchRow(
                candidate, setting, figures, ratioToRedisson, ratioToOneLock, failure, lack, overload, file);
    }

    /** The rows of one run, each with its ratios. */
    public static List<BenchRow> withRatios(List<BenchRow> rows) {
        return rows.stream().map(row -> row.comparedWith(rows)).toList();
    }

    private BenchRow comparedWith(List<BenchRow> rows) {
        Double toOneLock =
                setting.workload().equals(HIERARCHY) ? ratioTo(candidate, setting.withWorkload(ONE_LOCK), rows) : null;
        Double toBaseline = setting.hasSetRate() ? null : ratioTo(BASELINE, setting, rows);
        return new BenchRow(candidate, setting, figures, toBaseline, toOneLock, failure, lack, overload, log);
    }

    private @Nullable Double ratioTo(String otherCandidate, Setting otherSetting, List<BenchRow> rows) {
        BenchRow other = find(rows, otherCandidate, otherSetting);
        return other == null || other.figures == null || figures == null || overload != null || other.overload != null
                ? null
                : figures.operationsPerSecond() / other.figures.operationsPerSecond();
    }

    public static @Nullable BenchRow find(List<BenchRow> rows, String candidate, Setting setting) {
        return rows.stream()
                .filter(row -> row.candidate.equals(candidate) && row.setting.equals(setting))
                .findFirst()
                .orElse(null);
    }
}
