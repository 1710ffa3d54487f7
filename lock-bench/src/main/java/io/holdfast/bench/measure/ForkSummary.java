package io.holdfast.bench.measure;

import io.holdfast.bench.measure.ForkRequest.Outcome;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.openjdk.jmh.util.ListStatistics;

/** Makes one row of a cell's forks. */
final class ForkSummary {
    private static final double CONFIDENCE = 0.95;

    private ForkSummary() {}

    /** A cell that failed in any fork has no figures. */
    static BenchRow of(Cell cell, List<Outcome> forks) {
        String candidate = cell.candidate().id();
        for (Outcome fork : forks) {
            String failure = fork.failure();
            if (failure != null) {
                return cell.mayOverload() && !failure.contains(OverlapDetector.OVERLAP)
                        ? BenchRow.overloaded(candidate, cell.setting(), null, failure)
                        : BenchRow.failed(candidate, cell.setting(), failure);
            }
        }
        List<ForkMetrics> notes =
                forks.stream().map(fork -> Objects.requireNonNull(fork.notes())).toList();
        Figures figures = figures(
                cell,
                forks.stream()
                        .map(fork -> Objects.requireNonNull(fork.timing()))
                        .toList(),
                notes);
        for (ForkMetrics fork : notes) {
            String shortfall = fork.shortfall();
            if (shortfall != null) {
                return cell.mayOverload()
                        ? BenchRow.overloaded(candidate, cell.setting(), figures, shortfall)
                        : BenchRow.failed(candidate, cell.setting(), shortfall);
            }
        }
        return BenchRow.measured(candidate, cell.setting(), figures);
    }

    private static Figures figures(Cell cell, List<Figures.Fork> timings, List<ForkMetrics> notes) {
        Map<String, Double> commands = ForkMetrics.commandsPerOperation(notes);
        Figures.Cost cost = ForkMetrics.cost(notes);
        return new Figures(
                mean(timings, Figures.Fork::mean),
                error(timings),
                ForkMetrics.latency(notes),
                cost.redisCpuMicros() == null
                        ? null
                        : commands.values().stream()
                                .mapToDouble(Double::doubleValue)
                                .sum(),
                commands,
                mean(timings, Figures.Fork::warmUpSeconds),
                mean(timings, Figures.Fork::compilerShare),
                ForkMetrics.counts(notes),
                cost,
                ForkMetrics.arrivals(notes),
                timings,
                cell.workload().hasTimeout() ? ForkMetrics.service(notes) : null);
    }

    /** The iterations of one JVM are not independent, so their interval alone can be narrower than the forks' spread. */
    private static double error(List<Figures.Fork> timings) {
        ListStatistics all = new ListStatistics();
        timings.forEach(fork -> fork.iterations().forEach(all::addValue));
        return timings.stream()
                .mapToDouble(fork -> Math.abs(fork.mean() - all.getMean()))
                .reduce(all.getMeanErrorAt(CONFIDENCE), Math::max);
    }

    private static double mean(List<Figures.Fork> timings, ToDoubleFunction<Figures.Fork> figure) {
        return timings.stream().mapToDouble(figure).average().orElseThrow();
    }
}
