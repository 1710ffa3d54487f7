package io.holdfast.bench.measure;

import io.holdfast.Topology;
import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.Settings;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.Route;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import org.HdrHistogram.Histogram;

/** One cell inside its fork: fresh servers, warm clients, and what is observed while JMH times them. */
final class Trial implements AutoCloseable {
    private final Deployment deployment;
    private final Load load;
    private final double warmUpSeconds;
    private final List<Histogram> latencies = new CopyOnWriteArrayList<>();

    private volatile boolean measuring;
    private long measuringSince;
    private long compiledBefore;

    private Trial(Deployment deployment, Load load, double warmUpSeconds) {
        this.deployment = deployment;
        this.load = load;
        this.warmUpSeconds = warmUpSeconds;
    }

    static Trial start(Cell cell, int threads, Duration warmUpLimit) throws InterruptedException, ExecutionException {
        cell.lack().ifPresent(reason -> {
            throw new IllegalArgumentException(
                    cell.candidate().id() + " cannot run " + cell.workload().id() + ". " + reason);
        });
        Deployment deployment = Deployment.start(cell.layout());
        try {
            Candidate candidate = cell.candidate();
            Settings settings = settings(deployment, cell.rtt());
            Load load = new Load(cell.workload(), threads, () -> candidate.connect(settings));
            long start = System.nanoTime();
            load.runUntil(new WarmUp(warmUpLimit, WarmUp::compileMillis));
            return new Trial(deployment, load, (System.nanoTime() - start) / 1e9);
        } catch (InterruptedException | ExecutionException | RuntimeException e) {
            deployment.close();
            throw e;
        }
    }

    private static Settings settings(Deployment deployment, Duration rtt) {
        Settings defaults = Settings.of(topology(deployment, rtt));
        // Redisson waits for the replica on a cluster. Holdfast by default does not, which would flatter it.
        return deployment.layout() == Layout.CLUSTER ? defaults.withReplicaAcks(1) : defaults;
    }

    private static Topology topology(Deployment deployment, Duration rtt) {
        if (rtt.isZero()) {
            return deployment.topology();
        }
        Route route = deployment.route();
        route.delay(rtt.dividedBy(2));
        return route.topology();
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
        if (!measuring) {
            measuringSince = System.nanoTime();
            compiledBefore = WarmUp.compileMillis();
            measuring = true;
        }
    }

    boolean measuring() {
        return measuring;
    }

    /** Called after the last iteration. */
    ForkNotes finish() throws IOException, InterruptedException, ExecutionException {
        double compilerShare = (WarmUp.compileMillis() - compiledBefore) * 1e6 / (System.nanoTime() - measuringSince);
        Histogram all = ForkNotes.newHistogram();
        latencies.forEach(all::add);
        CommandCount commands = CommandCount.of(load, deployment);
        return new ForkNotes(ForkNotes.encode(all), commands, warmUpSeconds, compilerShare, load.finishCounts());
    }

    @Override
    public void close() {
        try (deployment) {
            load.close();
        }
    }
}
