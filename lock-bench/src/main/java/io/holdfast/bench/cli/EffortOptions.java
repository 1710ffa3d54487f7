package io.holdfast.bench.cli;

import io.holdfast.bench.measure.Effort;
import io.holdfast.bench.measure.Job;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that trade time for steadier figures. */
final class EffortOptions {
    @Option(
            names = "--warm-up",
            paramLabel = "TIME",
            description = "The longest warm-up of each JVM, such as 30s. Each cell then has up to an eighth of it.")
    private @Nullable String warmUp;

    @Option(names = "--measure", paramLabel = "TIME", description = "How long each fork is timed, such as 10s.")
    private @Nullable String measure;

    /** Whoever chooses the times also decides how long the run may take, so the plan's limit is lifted. */
    BenchPlan applyTo(BenchPlan plan) {
        if (warmUp == null && measure == null) {
            return plan;
        }
        return new BenchPlan(
                plan.jobs().stream()
                        .map(job -> new Job(job.cell(), applyTo(job.effort())))
                        .toList(),
                applyTo(plan.usual()));
    }

    private Effort applyTo(Effort effort) {
        return effort.withTimes(
                warmUp == null ? effort.warmUpLimit() : TimeOptions.WARM_UP.parse(warmUp),
                measure == null ? effort.measurement() : TimeOptions.MEASURE.parse(measure));
    }
}
