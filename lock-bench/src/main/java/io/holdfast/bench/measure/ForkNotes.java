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
        Figures.@Nullable Counts counts) {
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
        Histogram all = newHistogram();
        for (ForkNotes fork : forks) {
            all.add(Histogram.decodeFromByteBuffer(
                    ByteBuffer.wrap(Base64.getDecoder().decode(fork.latencies)), 0));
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
