package io.holdfast.bench.measure;

import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Variation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.jspecify.annotations.Nullable;

/** One cell inside its fork: servers, clients, and what is observed while the load runs. */
final class Trial implements AutoCloseable {
    private final Cell cell;
    private final BenchServers servers;
    private final Load load;
    private final LongAdder operations = new LongAdder();
    private final List<SingleWriterRecorder> recorders = new CopyOnWriteArrayList<>();
    private final Histogram latencies = ForkMetrics.newHistogram();

    private volatile @Nullable ResourceMeter meter;
    private Figures.@Nullable Cost cost;
    private long timeouts;

    private Trial(Cell cell, BenchServers servers, Load load) {
        this.cell = cell;
        this.servers = servers;
        this.load = load;
    }

    static Trial start(Cell cell, int threads, ForkRequest.@Nullable Place place)
            throws InterruptedException, ExecutionException {
        cell.lack().ifPresent(reason -> {
            throw new IllegalArgumentException(
                    cell.candidate().id() + " cannot run " + cell.workload().id() + ". " + reason);
        });
        Variation variation = cell.variation();
        BenchServers servers = new BenchServers(cell, place);
        try {
            Load load = new Load(cell.workload(), threads, variation, servers::connect);
            load.holdBeside(variation.held());
            load.awaitBeside(variation.awaited());
            if (variation.frozen() > 0) {
                // A new set of masters votes only after a client has reached all of them.
                load.runUntil((done, elapsed) -> done > 0);
                servers.freeze(variation.frozen());
            }
            return new Trial(cell, servers, load);
        } catch (InterruptedException | ExecutionException | RuntimeException e) {
            servers.close();
            throw e;
        }
    }

    Load load() {
        return load;
    }

    /** For one thread's acquire times. It records in the warm-up too, so that the timed code is the warmed code. */
    SingleWriterRecorder newLatencies() {
        SingleWriterRecorder recorder = ForkMetrics.newRecorder();
        recorders.add(recorder);
        return recorder;
    }

    void countOperation() {
        operations.increment();
    }

    /** How many operations have ended so far. */
    long operations() {
        return operations.sum();
    }

    /** Only the first call counts. */
    void beginTiming() {
        if (meter == null) {
            meter = new ResourceMeter(servers.answering());
            recorders.forEach(SingleWriterRecorder::reset);
        }
    }

    /** Must be called while the callers' threads are alive, or their allocations would be missed. */
    void endTiming() {
        List<Histogram> byThread = recorders.stream()
                .map(SingleWriterRecorder::getIntervalHistogram)
                .toList();
        cost = Objects.requireNonNull(meter)
                .cost(byThread.stream().mapToLong(Histogram::getTotalCount).summaryStatistics());
        byThread.forEach(latencies::add);
        timeouts = latencies.getCountBetweenValues(load.timeout().toNanos(), latencies.getHighestTrackableValue());
    }

    /** Times callers who arrive at a rate, in place of JMH's threads. Returns the iterations. */
    List<Double> timeArrivals(int perSecond, Duration length) throws InterruptedException, ExecutionException {
        ResourceMeter used = new ResourceMeter(servers.answering());
        OpenLoop loop = OpenLoop.run(load, perSecond, length, callers -> {
            cost = used.cost(LongStream.of(callers).summaryStatistics());
        });
        latencies.add(loop.latencies());
        timeouts = loop.timeouts();
        return loop.iterations();
    }

    /** The highest rate that keeps this p99. Each rate is tried for so long. */
    RateSearch.Outcome searchRate(Figures.Fork timing, Duration p99, Duration length)
            throws InterruptedException, ExecutionException {
        double ceiling = cell.setting().hasSetRate()
                ? OrderTraffic.saturatingRate(cell.variation().ordersOrUsual(), load.threads())
                : timing.mean();
        return RateSearch.below(ceiling, p99.toNanos() / 1000, rate -> OpenLoop.keeps(load, rate, length, p99));
    }

    /** Called once the timed threads have stopped. Runs the load at each of the arrival rates for so long. */
    ForkMetrics finish(List<Integer> rates, Duration length)
            throws IOException, InterruptedException, ExecutionException {
        List<OpenLoop.Outcome> arrivals = new ArrayList<>();
        for (int rate : rates) {
            arrivals.add(OpenLoop.run(load, rate, length).outcome());
        }
        load.check();
        load.checkHolds();
        servers.checkDelay();
        CommandCount commands = CommandCount.of(cell, load, servers.answering());
        return new ForkMetrics(
                ForkMetrics.encode(latencies),
                timeouts,
                commands,
                load.finishCounts(),
                Objects.requireNonNull(cost),
                arrivals,
                null,
                load.shortfall());
    }

    @Override
    public void close() {
        try (servers) {
            servers.thaw();
            load.close();
        }
    }
}
