package io.holdfast.bench.measure;

import io.holdfast.bench.results.Figures;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** One cell inside its fork: fresh servers, warm clients, and what is observed while JMH times them. */
final class Trial implements AutoCloseable {
    private final Servers servers;
    private final Load load;
    private final double warmUpSeconds;
    private final List<Histogram> latencies = new CopyOnWriteArrayList<>();

    private volatile @Nullable Meter meter;

    private Trial(Servers servers, Load load, double warmUpSeconds) {
        this.servers = servers;
        this.load = load;
        this.warmUpSeconds = warmUpSeconds;
    }

    static Trial start(Cell cell, int threads, Duration warmUpLimit) throws InterruptedException, ExecutionException {
        cell.lack().ifPresent(reason -> {
            throw new IllegalArgumentException(
                    cell.candidate().id() + " cannot run " + cell.workload().id() + ". " + reason);
        });
        Servers servers = new Servers(cell);
        try {
            Load load = new Load(
                    cell.workload(),
                    threads,
                    cell.variation(),
                    () -> cell.candidate().connect(servers.settings()));
            load.holdBeside(cell.variation().held());
            if (cell.variation().frozen() > 0) {
                // A new set of masters votes only after a client has reached all of them.
                load.runUntil((done, elapsed) -> done > 0);
                servers.freeze(cell.variation().frozen());
            }
            long start = System.nanoTime();
            load.runUntil(new WarmUp(warmUpLimit, new Compilers()));
            return new Trial(servers, load, (System.nanoTime() - start) / 1e9);
        } catch (InterruptedException | ExecutionException | RuntimeException e) {
            servers.close();
            throw e;
        }
    }

    Load load() {
        return load;
    }

    /** A histogram for one thread's acquire times. */
    Histogram newLatencies() {
        Histogram histogram = ForkNotes.newHistogram();
        latencies.add(histogram);
        return histogram;
    }

    /** Called before each measurement iteration. */
    void measure() {
        if (meter == null) {
            meter = new Meter(servers.answering());
        }
    }

    boolean measuring() {
        return meter != null;
    }

    /** Called after the last iteration. Runs the load at each of the arrival rates for so long. */
    ForkNotes finish(List<Integer> rates, Duration length)
            throws IOException, InterruptedException, ExecutionException {
        Meter timed = Objects.requireNonNull(meter);
        double compilerShare = timed.compilerShare();
        Figures.Cost cost = timed.cost(
                latencies.stream().mapToLong(Histogram::getTotalCount).summaryStatistics());
        Histogram all = ForkNotes.newHistogram();
        latencies.forEach(all::add);
        List<OpenLoop.Outcome> arrivals = new ArrayList<>();
        for (int rate : rates) {
            arrivals.add(OpenLoop.run(load, rate, length));
        }
        CommandCount commands = CommandCount.of(load, servers.answering());
        return new ForkNotes(
                ForkNotes.encode(all), commands, warmUpSeconds, compilerShare, load.finishCounts(), cost, arrivals);
    }

    @Override
    public void close() {
        try (servers) {
            servers.thaw();
            load.close();
        }
    }
}
