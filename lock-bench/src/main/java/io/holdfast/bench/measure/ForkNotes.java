package io.holdfast.bench.measure;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.holdfast.bench.results.Figures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What one fork learnt beside the throughput, which is all that JMH carries back.
 *
 * @param latencies a histogram of nanoseconds, in Base64
 * @param compilerShare the time spent compiling during the measurement, over its length
 */
record ForkNotes(
        String latencies,
        CommandCount count,
        double warmUpSeconds,
        double compilerShare,
        Figures.@Nullable Counts counts,
        Figures.Cost cost,
        List<OpenLoop.Outcome> arrivals) {
    /** Names the folder in which each fork leaves its notes. */
    static final String FOLDER_PROPERTY = "holdfast.bench.notes";

    private static final ObjectMapper JSON = new ObjectMapper();

    /** Sized up front, so that recording never allocates. */
    static Histogram newHistogram() {
        return new Histogram(100, 3_600_000_000_000L, 3);
    }

    static String encode(Histogram histogram) {
        ByteBuffer buffer = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        histogram.encodeIntoByteBuffer(buffer);
        return Base64.getEncoder().encodeToString(buffer.array());
    }

    void writeTo(Path folder) throws IOException {
        JSON.writeValue(Files.createTempFile(folder, "fork", ".json").toFile(), this);
    }

    static List<ForkNotes> readAll(Path folder) throws IOException {
        List<ForkNotes> all = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.json")) {
            for (Path file : files) {
                all.add(JSON.readValue(file.toFile(), ForkNotes.class));
            }
        }
        return all;
    }

    static Figures.Latency latency(List<ForkNotes> forks) {
        return percentiles(forks.stream().map(fork -> fork.latencies).toList());
    }

    /** Null if no rate was asked for. */
    static @Nullable List<Figures.Arrivals> arrivals(List<ForkNotes> forks) {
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

    static Figures.Cost cost(List<ForkNotes> forks) {
        return new Figures.Cost(
                mean(forks, fork -> fork.cost.redisCpuMicros()),
                forks.stream()
                        .mapToDouble(fork -> fork.cost.allocatedBytes())
                        .average()
                        .orElseThrow(),
                mean(forks, fork -> fork.cost.fairness()));
    }

    private static @Nullable Double mean(List<ForkNotes> forks, Function<ForkNotes, @Nullable Double> figure) {
        double sum = 0;
        for (ForkNotes fork : forks) {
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

    static Figures.@Nullable Counts counts(List<ForkNotes> forks) {
        return forks.stream()
                .map(fork -> fork.counts)
                .filter(Objects::nonNull)
                .reduce(Figures.Counts::plus)
                .orElse(null);
    }

    static Map<String, Double> commandsPerOperation(List<ForkNotes> forks) {
        double operations =
                forks.stream().mapToLong(fork -> fork.count.operations()).sum();
        Map<String, Double> perOperation = new TreeMap<>();
        for (ForkNotes fork : forks) {
            fork.count.commands().forEach((name, sent) -> perOperation.merge(name, sent / operations, Double::sum));
        }
        return perOperation;
    }
}
