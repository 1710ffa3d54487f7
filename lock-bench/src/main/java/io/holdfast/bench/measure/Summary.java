package io.holdfast.bench.measure;

import io.holdfast.bench.measure.Order.Outcome;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.openjdk.jmh.util.ListStatistics;

/** Makes one row of a cell's forks. */
final class Summary {
    private static final double CONFIDENCE = 0.95;

    private Summary() {}

    /** A cell that failed in any fork has no figures. */
    static BenchRow of(Cell cell, List<Outcome> forks) {
        String candidate = cell.candidate().id();
        for (Outcome fork : forks) {
            String failure = fork.failure();
            if (failure != null) {
                return cell.mayOverload() && !failure.contains(CriticalSection.OVERLAP)
                        ? BenchRow.overloaded(candidate, cell.setting(), null, failure)
                        : BenchRow.failed(candidate, cell.setting(), failure);
            }
        }
        List<ForkNotes> notes =
                forks.stream().map(fork -> Objects.requireNonNull(fork.notes())).toList();
        Figures figures = figures(
                forks.stream()
                        .map(fork -> Objects.requireNonNull(fork.timing()))
                        .toList(),
                notes);
        for (ForkNotes fork : notes) {
            String shortfall = fork.shortfall();
            if (shortfall != null) {
                return cell.mayOverload()
                        ? BenchRow.overloaded(candidate, cell.setting(), figures, shortfall)
                        : BenchRow.failed(candidate, cell.setting(), shortfall);
            }
        }
        return BenchRow.measured(candidate, cell.setting(), figures);
    }

    private static Figures figures(List<Figures.Fork> timings, List<ForkNotes> notes) {
        Map<String, Double> commands = ForkNotes.commandsPerOperation(notes);
        Figures.Cost cost = ForkNotes.cost(notes);
        return new Figures(
                mean(timings, Figures.Fork::mean),
                error(timings),
                ForkNotes.latency(notes),
                cost.redisCpuMicros() == null
                        ? null
                        : commands.values().stream()
                                .mapToDouble(Double::doubleValue)
                                .sum(),
                commands,
                mean(timings, Figures.Fork::warmUpSeconds),
                mean(timings, Figures.Fork::compilerShare),
                ForkNotes.counts(notes),
                cost,
                ForkNotes.arrivals(notes),
                timings);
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
