package io.holdfast.bench.results;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code results.json}. Each part names its own run, so that a command can replace one and keep the
 * other.
 */
public record Results(
        int formatVersion,
        @Nullable Benchmarks benchmarks,
        @Nullable Chaos chaos) {
    public static final int FORMAT_VERSION = 1;
    public static final Results NONE = new Results(FORMAT_VERSION, null, null);

    /**
     * The benchmarks. There are fewer cells than {@code planned} if the run was cut short.
     *
     * @param guarantees what each candidate claims
     */
    public record Benchmarks(
            Run run, Method method, @Nullable Map<String, String> guarantees, int planned, List<BenchRow> cells) {}

    /** How long each benchmark cell ran; the times are for each fork. */
    public record Method(int forks, long warmUpLimitMillis, int iterations, long measurementMillis) {}

    /** The fault matrix. {@code legend} gives the meaning of each verdict, and {@code scenarios} of each scenario. */
    public record Chaos(
            Run run, Map<String, String> legend, Map<String, String> scenarios, int planned, List<ChaosRow> cells) {}

    public Results with(Benchmarks replacement) {
        return new Results(FORMAT_VERSION, replacement, chaos);
    }

    public Results with(Chaos replacement) {
        return new Results(FORMAT_VERSION, benchmarks, replacement);
    }
}
