package io.holdfast.chaos.soak;

import io.holdfast.candidates.Settings;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.HistoryWriter;
import io.holdfast.chaos.soak.WorkerMain.Order;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** Plays one round on fresh servers, and leaves its histories in a folder. */
final class Round {
    private final RoundPlan plan;
    private final List<WorkerProcess> workers;
    private final Path folder;
    private long faultsBegan;
    private long faultsEnded;

    /**
     * What happened, before it is judged.
     *
     * @param violations broken promises that the clients saw themselves
     * @param faultsBegan on the histories' clock, as is {@code faultsEnded}
     */
    record Played(
            RoundPlan plan,
            Path rigHistory,
            List<WorkerConfig> configs,
            List<String> violations,
            Map<String, Long> faults,
            long reclaimed,
            long faultsBegan,
            long faultsEnded) {}

    Round(RoundPlan plan, List<WorkerProcess> workers, Path folder) {
        this.plan = plan;
        this.workers = workers;
        this.folder = folder;
    }

    static String workerName(WorkerProcess worker, int index) {
        return worker.backend().id() + "-" + index;
    }

    Played play() throws IOException, InterruptedException {
        workers.forEach(WorkerProcess::forgetRound);
        Path rigHistory = folder.resolve("rig.jsonl");
        try (HistoryWriter history = HistoryWriter.create(rigHistory, "soak: " + plan)) {
            FaultTracks faults = new FaultTracks(plan, history);
            try (RedisServer resource = RedisServer.start();
                    Deployment servers = Deployment.start(plan.layout())) {
                play(servers, resource, faults);
                history.accept(Event.end());
            } catch (ExecutionException | RuntimeException failure) {
                workers.forEach(WorkerProcess::close);
                history.accept(Event.aborted("the round was cut short by " + failure));
            }
            return new Played(
                    plan,
                    rigHistory,
                    workers.stream()
                            .flatMap(worker -> worker.configs().stream())
                            .toList(),
                    workers.stream()
                            .flatMap(worker -> worker.violations().stream())
                            .toList(),
                    faults.injected(),
                    workers.stream().mapToLong(WorkerProcess::reclaimed).sum(),
                    faultsBegan,
                    faultsEnded);
        }
    }

    private void play(Deployment servers, RedisServer resource, FaultTracks faults)
            throws IOException, InterruptedException, ExecutionException {
        RandomFailover.forbidUnplanned(servers);
        List<Route> routes = new ArrayList<>();
        for (int index = 0; index < workers.size(); index++) {
            routes.add(servers.route());
            begin(index, routes.get(index), resource);
        }
        awaitAll();
        orderAll(Order.WARM_UP);

        faultsBegan = System.nanoTime();
        try {
            faults.play(servers, workers, routes);
        } finally {
            faultsEnded = System.nanoTime();
        }

        orderAll(Order.STOP);
        for (int index = 0; index < workers.size(); index++) {
            workers.get(index).order(Order.SWEEP, Integer.toString(index));
        }
        awaitAll();
        orderAll(Order.CLOSE);
    }

    private void begin(int index, Route route, RedisServer resource) throws IOException {
        WorkerProcess worker = workers.get(index);
        Settings settings = RedisSettings.of(route.topology()).withCommandTimeout(WorkerConfig.COMMAND_TIMEOUT);
        Settings complete =
                plan.layout() == Layout.FIVE_MASTER ? settings.withMaxLease(WorkerConfig.MAX_LEASE) : settings;
        worker.begin(processNumber -> {
            String actor = workerName(worker, index) + "." + processNumber;
            return new WorkerConfig(
                    actor,
                    worker.backend(),
                    worker.backend().kindsOn(plan.layout()),
                    complete,
                    plan.recoveryGrace().toMillis(),
                    resource.port(),
                    folder.toString(),
                    plan.seed() + actor.hashCode());
        });
    }

    private void orderAll(Order order) throws InterruptedException {
        workers.forEach(worker -> worker.order(order, ""));
        awaitAll();
    }

    private void awaitAll() throws InterruptedException {
        for (WorkerProcess worker : workers) {
            worker.awaitDone();
        }
    }
}
