package io.holdfast.bench.results;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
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
     * @param reruns later runs, each of which replaced the parts that its command names
     * @param guarantees what each candidate claims
     * @param tags the same in a few letters
     * @param forksLeft how many forks of the cells that are there were still to come; null if none
     */
    public record Benchmarks(
            Run run,
            @Nullable List<Run> reruns,
            Method method,
            @Nullable Map<String, String> guarantees,
            @Nullable Map<String, String> tags,
            int planned,
            @Nullable Integer forksLeft,
            List<BenchRow> cells) {
        public List<Run> rerunsOrNone() {
            return reruns == null ? List.of() : reruns;
        }
    }

    /**
     * How long a benchmark cell ran in each fork, unless it needed longer.
     *
     * @param forks the most that any cell has
     * @param warmUpLimitMillis for each JVM, before its first cell
     */
    public record Method(
            int forks,
            long warmUpLimitMillis,
            @Nullable Long cellWarmUpLimitMillis,
            int iterations,
            long measurementMillis) {}

    /** The fault matrix. {@code legend} gives the meaning of each verdict, and {@code scenarios} of each scenario. */
    public record Chaos(
            Run run, Map<String, String> legend, Map<String, String> scenarios, int planned, List<ChaosRow> cells) {}

    /** The run that began the benchmarks, and those that replaced parts of them. */
    public List<Run> benchmarkRuns() {
        return benchmarks == null
                ? List.of()
                : Stream.concat(Stream.of(benchmarks.run()), benchmarks.rerunsOrNone().stream())
                        .toList();
    }

    /** Without the parts that such a run made, or had a share in. */
    public Results without(Predicate<Run> run) {
        return new Results(
                formatVersion,
                benchmarkRuns().stream().anyMatch(run) ? null : benchmarks,
                chaos != null && run.test(chaos.run()) ? null : chaos);
    }

    public Results with(Benchmarks replacement) {
        return new Results(FORMAT_VERSION, replacement, chaos);
    }

    public Results with(Chaos replacement) {
        return new Results(FORMAT_VERSION, benchmarks, replacement);
    }
}
