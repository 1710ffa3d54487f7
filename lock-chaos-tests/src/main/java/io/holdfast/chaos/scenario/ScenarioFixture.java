package io.holdfast.chaos.scenario;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.catalog.store.StoreCluster;
import io.holdfast.chaos.actor.Actor;
import io.holdfast.chaos.actor.ActorSpec;
import io.holdfast.chaos.actor.CandidateFailure;
import io.holdfast.chaos.actor.ChildActors;
import io.holdfast.chaos.actor.LocalActor;
import io.holdfast.chaos.actor.Probe;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.rig.CellLog;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Route;
import io.holdfast.testkit.internal.SharedRedisConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** All that one cell starts and must stop: servers, proxies, the protected resource and the actors. */
final class ScenarioFixture implements AutoCloseable {
    /** How the name of every scenario's lock begins. The proxy's traps recognise its requests by this. */
    static final String LOCK = "ledger";

    private static final long CLIENTS_CLOSE_SECONDS = 5;

    private final Candidate candidate;
    private final Layout layout;
    private final String lock;
    private final Consumer<Event> history;
    private final List<LocalActor> actors = new CopyOnWriteArrayList<>();
    private final List<Probe> probes = new ArrayList<>();
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();
    private final RedisServer resource;
    private final CellServers servers;
    private final TrafficWatch traffic;
    private volatile boolean strikesServers;
    private volatile boolean over;

    ScenarioFixture(Candidate candidate, Layout layout, Consumer<Event> history) {
        this.candidate = candidate;
        this.layout = layout;
        this.history = history;
        // An added lock may use a server that the rig did not start, and that the other cells then share.
        lock = candidate.origin() == Candidate.Origin.ADDED
                ? LOCK + "-" + ProcessHandle.current().pid()
                : LOCK;
        resource = RedisServer.start();
        try {
            servers = candidate
                    .store()
                    .<CellServers>map(store -> new StoreServers(start(store)))
                    .orElseGet(() -> new RedisServers(
                            Deployment.start(layout), candidate.redisKey(lock).orElse(lock)));
        } catch (RuntimeException e) {
            resource.close();
            throw e;
        }
        traffic = new TrafficWatch(servers);
    }

    /** The rig answers for its own stores, and an added lock for the one that it brings. */
    private StoreCluster start(Store store) {
        try {
            return StoreCluster.start(store, layout);
        } catch (IllegalStateException | UncheckedIOException e) {
            if (candidate.origin() != Candidate.Origin.ADDED) {
                throw e;
            }
            CellLog.report("The store did not start", e);
            throw new CandidateFailure(store.name() + " did not start; the log has the cause");
        }
    }

    /**
     * For a fault of the servers or of the network to them.
     *
     * @throws FaultMissed if the lock does not use them, now or when a later client shows it
     */
    CellServers servers() {
        strikesServers = true;
        requireTraffic();
        return servers;
    }

    /** For the scenarios that only make sense on Redis. */
    Deployment redis() {
        return ((RedisServers) servers()).deployment();
    }

    /** For a scenario that leaves out one step for a lock that does not offer it. */
    boolean meets(Needs needs) {
        return needs.unmetBy(candidate, layout).isEmpty();
    }

    /** The lock's key, for the scenarios that change it in Redis directly. */
    String redisKey() {
        return candidate.redisKey(lock).orElseThrow();
    }

    /** A new proxy to the only server. */
    FaultProxy proxy() {
        FaultProxy proxy = FaultProxy.to(servers().port());
        cleanUps.push(proxy::close);
        traffic.watch(proxy);
        return proxy;
    }

    /** A server beside the deployment. */
    RedisServer startRedis(String... config) {
        RedisServer server = RedisServer.start(Stream.concat(SharedRedisConfig.lines(false).stream(), Stream.of(config))
                .toArray(String[]::new));
        cleanUps.push(server::close);
        return server;
    }

    /** Gives Redis a disk. Any other store runs with its own. */
    void syncRedis() {
        if (servers instanceof RedisServers redis) {
            redis.deployment().servers().forEach(RedisServer::syncEveryWrite);
        }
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
        return warmedUp(newColdClient(name, settings), settings);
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
        return warmedUp(actor, settings);
    }

    /**
     * For a fault that can stop the grants of every name. Call it after the last {@link #newClient}, whose requests must
     * be the only ones while it warms up.
     */
    void startProbe(Settings settings) throws InterruptedException {
        Probe probe = new Probe(this::sharesTheLocksShard, this::record);
        probes.add(probe);
        probe.start(candidate, settings);
    }

    void fault(String what) {
        record(Event.fault(what));
    }

    void healed(String what) {
        record(Event.healed(what));
    }

    void mustFree(Duration within, String occasion) {
        record(Event.mustFree(lock, within, occasion));
    }

    void mustServe(Duration within, String occasion) {
        record(Event.mustServe(lock, within, occasion));
    }

    /** Notes that the fault cannot be applied. A lock that bypasses the servers may be no lock at all, so two callers still meet. */
    void missed(FaultMissed reason) throws InterruptedException {
        record(Event.missed(String.valueOf(reason.getMessage())));
        if (traffic.bypass().isPresent()) {
            Settings settings = direct(ScenarioTimes.LONG_LEASE);
            CommonSteps.expectExclusion(newColdClient("yara", settings), newColdClient("zoe", settings));
        }
    }

    void end() throws InterruptedException {
        for (Probe probe : probes) {
            probe.stop();
        }
        record(Event.end());
        over = true;
    }

    @Override
    public void close() {
        over = true;
        try (resource;
                servers) {
            // A lock that will not close must not keep its servers running.
            CompletableFuture.allOf(Stream.concat(
                                    actors.stream().map(LocalActor::closeAsync),
                                    probes.stream().map(Probe::closeAsync))
                            .toArray(CompletableFuture<?>[]::new))
                    .handle((closed, failure) -> true)
                    .completeOnTimeout(false, CLIENTS_CLOSE_SECONDS, TimeUnit.SECONDS)
                    .join();
            cleanUps.forEach(Runnable::run);
        }
    }

    private boolean sharesTheLocksShard(String name) {
        return !(servers instanceof RedisServers redis)
                || redis.deployment().layout() != Layout.CLUSTER
                || redis.deployment()
                        .masterOf(candidate.redisKey(name).orElse(name))
                        .equals(redis.deployment().masterOf(redis.key()));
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
        return new ActorSpec(name, settings, lock, resource.port());
    }

    private <A extends Actor> A warmedUp(A actor, Settings settings) throws InterruptedException {
        traffic.warmUp(actor, settings);
        requireTraffic();
        return actor;
    }

    private void requireTraffic() {
        if (strikesServers && traffic.bypass().isPresent()) {
            throw new FaultMissed(traffic.bypass().orElseThrow());
        }
    }
}
