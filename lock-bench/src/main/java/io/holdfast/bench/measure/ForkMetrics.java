package io.holdfast.bench.measure;

import io.holdfast.bench.results.Figures;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.jspecify.annotations.Nullable;

/**
 * What one fork measured in a cell, apart from the throughput.
 *
 * @param latencies a histogram of nanoseconds, in Base64
 * @param search null if this fork did not search for the highest rate
 * @param shortfall how the cell had fewer waiters than it should, if it had
 */
record ForkMetrics(
        String latencies,
        long timeouts,
        CommandCount count,
        Figures.@Nullable Counts counts,
        Figures.Cost cost,
        List<OpenLoop.Outcome> arrivals,
        RateSearch.@Nullable Outcome search,
        @Nullable String shortfall) {
    private static final long LEAST_NANOS = 100;
    private static final long MOST_NANOS = 3_600_000_000_000L;
    private static final int DIGITS = 2;

    ForkMetrics withShortfall(UnaryOperator<String> change) {
        return shortfall == null
                ? this
                : new ForkMetrics(latencies, timeouts, count, counts, cost, arrivals, search, change.apply(shortfall));
    }

    ForkMetrics with(RateSearch.Outcome found) {
        return new ForkMetrics(latencies, timeouts, count, counts, cost, arrivals, found, shortfall);
    }

    /** Sized up front, so that recording never allocates. */
    static Histogram newHistogram() {
        return new Histogram(LEAST_NANOS, MOST_NANOS, DIGITS);
    }

    /** For one thread that records while another reads. */
    static SingleWriterRecorder newRecorder() {
        return new SingleWriterRecorder(LEAST_NANOS, MOST_NANOS, DIGITS);
    }

    static String encode(Histogram histogram) {
        ByteBuffer buffer = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        int length = histogram.encodeIntoByteBuffer(buffer);
        return Base64.getEncoder().encodeToString(Arrays.copyOf(buffer.array(), length));
    }

    static Figures.Latency latency(List<ForkMetrics> forks) {
        return percentiles(forks.stream().map(fork -> fork.latencies).toList());
    }

    /** Null if no rate was asked for. */
    static @Nullable List<Figures.Arrivals> arrivals(List<ForkMetrics> forks) {
        List<Figures.Arrivals> all = new ArrayList<>();
        forks.stream()
                .flatMap(fork -> fork.arrivals.stream())
                .collect(Collectors.groupingBy(OpenLoop.Outcome::perSecond, TreeMap::new, Collectors.toList()))
                .forEach((rate, runs) -> all.add(new Figures.Arrivals(
                        rate,
                        runs.stream().mapToLong(OpenLoop.Outcome::unserved).sum(),
                        percentiles(
                                runs.stream().map(OpenLoop.Outcome::latencies).toList()))));
        return all.isEmpty() ? null : all;
    }

    static Figures.Service service(List<ForkMetrics> forks) {
        double p99 = latency(forks).p99();
        double farthest = forks.stream()
                .mapToDouble(fork -> Math.abs(latency(List.of(fork)).p99() - p99))
                .max()
                .orElseThrow();
        return new Figures.Service(
                forks.stream().mapToLong(ForkMetrics::timeouts).sum(),
                forks.size() == 1 ? null : Double.valueOf(farthest),
                highestRate(forks.stream()
                        .map(fork -> fork.search)
                        .filter(Objects::nonNull)
                        .toList()));
    }

    private static Figures.@Nullable HighestRate highestRate(List<RateSearch.Outcome> searches) {
        if (searches.isEmpty()) {
            return null;
        }
        double mean = searches.stream().collect(Collectors.averagingInt(RateSearch.Outcome::perSecond));
        double error = searches.stream()
                .mapToDouble(search -> Math.max(search.step(), Math.abs(search.perSecond() - mean)))
                .max()
                .orElseThrow();
        return new Figures.HighestRate(searches.get(0).p99Micros(), mean, error, searches.size());
    }

    static Figures.Cost cost(List<ForkMetrics> forks) {
        return new Figures.Cost(
                mean(forks, fork -> fork.cost.redisCpuMicros()),
                forks.stream()
                        .mapToDouble(fork -> fork.cost.allocatedBytes())
                        .average()
                        .orElseThrow(),
                mean(forks, fork -> fork.cost.fairness()),
                mean(forks, fork -> fork.cost.busMessages()));
    }

    private static @Nullable Double mean(List<ForkMetrics> forks, Function<ForkMetrics, @Nullable Double> figure) {
        double sum = 0;
        for (ForkMetrics fork : forks) {
            Double value = figure.apply(fork);
            if (value == null) {
                return null;
            }
            sum += value;
        }
        return sum / forks.size();
    }

    static Figures.Latency percentiles(List<String> histograms) {
        Histogram all = newHistogram();
        for (String encoded : histograms) {
            all.add(Histogram.decodeFromByteBuffer(
                    ByteBuffer.wrap(Base64.getDecoder().decode(encoded)), 0));
        }
        return new Figures.Latency(
                all.getValueAtPercentile(50) / 1e3,
                all.getValueAtPercentile(99) / 1e3,
                all.getValueAtPercentile(99.9) / 1e3,
                all.getTotalCount());
    }

    static Figures.@Nullable Counts counts(List<ForkMetrics> forks) {
        return forks.stream()
                .map(fork -> fork.counts)
                .filter(Objects::nonNull)
                .reduce(Figures.Counts::plus)
                .orElse(null);
    }

    static Map<String, Double> commandsPerOperation(List<ForkMetrics> forks) {
        double operations =
                forks.stream().mapToLong(fork -> fork.count.operations()).sum();
        Map<String, Double> perOperation = new TreeMap<>();
        for (ForkMetrics fork : forks) {
            fork.count.commands().forEach((name, sent) -> perOperation.merge(name, sent / operations, Double::sum));
        }
        return perOperation;
    }
}
