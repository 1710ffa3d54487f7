package io.holdfast.chaos.scenario;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.Settings;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.catalog.ZooKeeperEnsemble;
import io.holdfast.chaos.actor.Actor;
import io.holdfast.chaos.actor.ActorSpec;
import io.holdfast.chaos.actor.ChildActors;
import io.holdfast.chaos.actor.LocalActor;
import io.holdfast.chaos.history.Event;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Route;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** All that one cell starts and must stop: servers, proxies, the protected resource and the actors. */
final class ScenarioFixture implements AutoCloseable {
    /** The name of the lock that every scenario uses. The proxy's traps recognise its requests by this name. */
    static final String LOCK = "ledger";

    private static final long CLIENTS_CLOSE_SECONDS = 5;

    private final Candidate candidate;
    private final Consumer<Event> history;
    private final List<LocalActor> actors = new CopyOnWriteArrayList<>();
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();
    private final RedisServer resource;
    private final CellServers servers;
    private volatile boolean over;

    ScenarioFixture(Candidate candidate, Layout layout, Consumer<Event> history) {
        this.candidate = candidate;
        this.history = history;
        resource = RedisServer.start();
        try {
            servers = candidate.store() == Candidate.Store.ZOOKEEPER
                    ? new ZooKeeperServers(ZooKeeperEnsemble.start(layout == Layout.SINGLE ? 1 : 3))
                    : new RedisServers(
                            Deployment.start(layout), candidate.redisKey(LOCK).orElse(LOCK));
        } catch (RuntimeException e) {
            resource.close();
            throw e;
        }
    }

    CellServers servers() {
        return servers;
    }

    /** For the scenarios that only make sense on Redis. */
    Deployment redis() {
        return ((RedisServers) servers).deployment();
    }

    /** The lock's key, for the scenarios that change it in Redis directly. */
    String redisKey() {
        return candidate.redisKey(LOCK).orElseThrow();
    }

    /** A new proxy to the only server. */
    FaultProxy proxy() {
        FaultProxy proxy = FaultProxy.to(servers.port());
        cleanUps.push(proxy::close);
        return proxy;
    }

    /** A server beside the deployment. */
    RedisServer startRedis(String... config) {
        RedisServer server = RedisServer.start(config);
        cleanUps.push(server::close);
        return server;
    }

    Settings direct(Duration lease) {
        return servers.settings().withLease(lease);
    }

    Settings via(FaultProxy proxy, Duration lease) {
        return servers.settingsVia(proxy.port()).withLease(lease);
    }

    Settings via(Route route, Duration lease) {
        return RedisSettings.of(route.topology()).withLease(lease);
    }

    /** A client that has had the lock once, so that its connections, scripts and classes are ready for the fault. */
    LocalActor newClient(String name, Settings settings) throws InterruptedException {
        return warmedUp(newColdClient(name, settings));
    }

    /** A client that has only just connected. */
    LocalActor newColdClient(String name, Settings settings) throws InterruptedException {
        LocalActor actor = new LocalActor(candidate, spec(name, settings), this::record);
        actors.add(actor);
        actor.connect();
        return actor;
    }

    ChildActors startChild() throws IOException {
        ChildActors child = new ChildActors(candidate, this::record);
        cleanUps.push(child::close);
        return child;
    }

    /** As {@link #newClient(String, Settings)}, in a child JVM. */
    Actor newClient(ChildActors child, String name, Settings settings) throws InterruptedException {
        Actor actor = child.add(spec(name, settings));
        actor.connect();
        return warmedUp(actor);
    }

    void fault(String what) {
        record(Event.fault(what));
    }

    void healed(String what) {
        record(Event.healed(what));
    }

    void mustFree(Duration within, String occasion) {
        record(Event.mustFree(LOCK, within, occasion));
    }

    void mustServe(Duration within, String occasion) {
        record(Event.mustServe(LOCK, within, occasion));
    }

    void end() {
        record(Event.end());
        over = true;
    }

    @Override
    public void close() {
        over = true;
        try (resource;
                servers) {
            // A lock that will not close must not keep its servers running.
            CompletableFuture.allOf(actors.stream().map(LocalActor::closeAsync).toArray(CompletableFuture<?>[]::new))
                    .handle((closed, failure) -> true)
                    .completeOnTimeout(false, CLIENTS_CLOSE_SECONDS, TimeUnit.SECONDS)
                    .join();
            cleanUps.forEach(Runnable::run);
        }
    }

    private void record(Event event) {
        if (over) {
            return;
        }
        history.accept(event);
        if (event.type() == Event.Type.ACQUIRED) {
            // Periodic checks could miss a short overlap. This is the instant at which one would begin.
            actors.forEach(actor -> actor.check(event.lock()));
        }
    }

    private ActorSpec spec(String name, Settings settings) {
        candidate.nonDefaults(settings).forEach(setting -> record(Event.configured(setting)));
        return new ActorSpec(name, settings, LOCK, resource.port());
    }

    private static <A extends Actor> A warmedUp(A actor) throws InterruptedException {
        CommonSteps.take(actor);
        actor.workAndRelease();
        return actor;
    }
}
