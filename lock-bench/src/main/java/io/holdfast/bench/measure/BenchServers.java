package io.holdfast.bench.measure;

import io.holdfast.Topology;
import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.catalog.store.StoreCluster;
import io.holdfast.catalog.store.StoreServer;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.FaultProxy;
import io.holdfast.testkit.Faults;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.Route;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The servers of one cell, and how its candidate connects to them. */
final class BenchServers implements AutoCloseable {
    /** A store may be a JVM, which must be as warm as its clients. So it serves all cells, and ends with this JVM. */
    private static final Map<StoreKey, StoreCluster> STORES = new ConcurrentHashMap<>();

    private record StoreKey(String candidate, Layout layout) {}

    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final List<RedisServer> redis = new ArrayList<>();
    private final List<Faults> delays = new ArrayList<>();
    private final Candidate candidate;
    private final ForkRequest.@Nullable Place place;
    private final Settings settings;
    private int frozen;

    /** Starts the servers, unless the cell runs on the user's server. */
    BenchServers(Cell cell, ForkRequest.@Nullable Place place) {
        this.candidate = cell.candidate();
        this.place = place;
        if (place != null) {
            settings = RedisSettings.of(place.redis().topology()).withKeyPrefix(OwnRedis.prefix(place.mark()) + ":");
        } else if (candidate.store().isEmpty()) {
            settings = startRedis(cell.layout(), cell.rtt());
        } else {
            settings = startStore(candidate.store().orElseThrow(), cell.layout(), cell.rtt());
        }
    }

    CandidateClient connect() {
        CandidateClient client = candidate.connect(settings.withManyWaits());
        return place == null ? client : new MarkedClient(client, place.mark());
    }

    /** The Redis data servers that are not frozen, and tell what they use up. */
    List<DataServer> answering() {
        if (place != null) {
            return place.redis().info("cpu").containsKey("used_cpu_user") ? List.of(place.redis()) : List.of();
        }
        return redis.stream()
                .skip(frozen)
                .<DataServer>map(DataServer.Started::new)
                .toList();
    }

    /** Throws if the cell has a delay that no request met, since its figures would pass for delayed ones. */
    void checkDelay() {
        if (!delays.isEmpty() && delays.stream().allMatch(proxy -> proxy.requestCount() == 0)) {
            throw new IllegalStateException("No request passed the proxy that adds the delay. A lock must use the"
                    + " addresses in its Settings, and name any other store than Redis in Candidate.store().");
        }
    }

    /** Freezes the masters that come first in the clients' lists. */
    void freeze(int masters) {
        redis.subList(0, masters).forEach(RedisServer::freeze);
        frozen = masters;
    }

    void thaw() {
        redis.subList(0, frozen).forEach(RedisServer::thaw);
        frozen = 0;
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }

    private Settings startRedis(Layout layout, Duration rtt) {
        Deployment deployment = Deployment.start(layout);
        closers.push(deployment::close);
        redis.addAll(deployment.servers());
        return RedisSettings.of(rtt.isZero() ? deployment.topology() : delayed(deployment.route(), rtt));
    }

    private Settings startStore(Store store, Layout layout, Duration rtt) {
        StoreCluster cluster =
                STORES.computeIfAbsent(new StoreKey(candidate.id(), layout), key -> StoreCluster.start(store, layout));
        if (rtt.isZero()) {
            return cluster.settings();
        }
        List<Integer> ports = new ArrayList<>();
        for (StoreServer server : cluster.servers()) {
            FaultProxy proxy = FaultProxy.to(server.port());
            closers.push(proxy::close);
            proxy.delay(rtt.dividedBy(2));
            delays.add(proxy);
            ports.add(proxy.port());
        }
        return cluster.settingsVia(ports);
    }

    private Topology delayed(Route route, Duration rtt) {
        route.delay(rtt.dividedBy(2));
        delays.add(route);
        return route.topology();
    }
}
