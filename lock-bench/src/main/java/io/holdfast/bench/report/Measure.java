package io.holdfast.bench.report;

import io.holdfast.bench.report.chart.Scale;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A figure by which the cells of one setting are compared. */
enum Measure {
    THROUGHPUT,
    P99,
    HIGHEST_RATE;

    /**
     * One cell's figure.
     *
     * @param error null if it is not known
     * @param forks 0 if they were not recorded
     */
    record Score(
            Measure measure,
            BenchRow row,
            Figures figures,
            double value,
            @Nullable Double error,
            int forks) {
        /** More is better. */
        double merit() {
            return measure == P99 ? -value : value;
        }

        double errorOrZero() {
            return error == null ? 0 : error;
        }

        /** Whether the gap is larger than the two errors together. */
        boolean clearlyBeats(Score other) {
            return merit() - other.merit() > errorOrZero() + other.errorOrZero();
        }

        /** Above 1 if this one is better. */
        double over(Score other) {
            return measure == P99 ? other.value / value : value / other.value;
        }

        String text() {
            return measure.show(value) + (error == null ? "" : " ± " + measure.show(error));
        }

        /** Such as "highest rate with a p99 of 50 ms". */
        String meaning() {
            Figures.HighestRate highest = highestRate(figures);
            if (measure == HIGHEST_RATE && highest != null) {
                return "highest rate with a p99 of " + Scale.time((double) highest.p99Micros());
            }
            return measure == P99 ? "p99 wait" : "ops/s";
        }
    }

    /** Where callers arrive at a set rate, every lock that keeps up has the same throughput. */
    static List<Measure> suitedTo(Setting setting) {
        return setting.hasSetRate() ? List.of(P99, HIGHEST_RATE) : List.of(THROUGHPUT);
    }

    /** Empty if the cell lacks the figure, or did not bear its whole load. */
    Optional<Score> of(BenchRow row) {
        Figures figures = row.figures();
        if (figures == null || row.overload() != null) {
            return Optional.empty();
        }
        int forks = figures.forksOrNone().size();
        Double p99Error = figures.service() == null ? null : figures.service().p99ErrorMicros();
        return switch (this) {
            case THROUGHPUT ->
                Optional.of(new Score(this, row, figures, figures.operationsPerSecond(), figures.error(), forks));
            case P99 ->
                Optional.of(new Score(
                                this, row, figures, figures.acquireMicros().p99(), p99Error, forks))
                        .filter(any -> figures.acquireMicros().samples() > 0);
            case HIGHEST_RATE ->
                Optional.ofNullable(highestRate(figures))
                        .map(rate -> new Score(this, row, figures, rate.perSecond(), rate.error(), rate.searches()));
        };
    }

    String show(double figure) {
        return this == P99 ? Scale.time(figure) : Numbers.whole(figure);
    }

    private static Figures.@Nullable HighestRate highestRate(Figures figures) {
        return figures.service() == null ? null : figures.service().highestRate();
    }
}
