package io.holdfast.chaos.scenario;

import io.holdfast.candidates.Settings;
import io.holdfast.catalog.store.StoreCluster;
import io.holdfast.catalog.store.StoreServer;
import io.holdfast.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * {@link CellServers} for a lock that brings its own store: the leader stands for the master, and a frozen follower
 * lags. Clients reach each node through a proxy, which shows whether they use it at all.
 */
final class StoreServers implements CellServers {
    private final StoreCluster cluster;
    private final Map<StoreServer, FaultProxy> proxies = new LinkedHashMap<>();
    private final List<StoreServer> frozen = new ArrayList<>();

    /** Remembered when its followers are frozen, since it then steps down. */
    private StoreServer leader;

    StoreServers(StoreCluster cluster) {
        this.cluster = cluster;
        try {
            leader = cluster.leader();
            for (StoreServer server : cluster.servers()) {
                proxies.put(server, FaultProxy.to(server.port()));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public Settings settings() {
        return cluster.settingsVia(
                proxies.values().stream().map(FaultProxy::port).toList());
    }

    @Override
    public Settings settingsVia(int proxyPort) {
        return cluster.settingsVia(List.of(proxyPort));
    }

    @Override
    public int port() {
        return proxyOf(leader).port();
    }

    @Override
    public long requests() {
        return proxies.values().stream().mapToLong(FaultProxy::requestCount).sum();
    }

    @Override
    public void restart() {
        StoreServer server = currentLeader();
        server.kill();
        server.restart();
    }

    @Override
    public void holdReplication(Lag lag) {
        frozen.addAll(lag == Lag.ALL ? followers() : followers().subList(0, 1));
        frozen.forEach(StoreServer::freeze);
    }

    @Override
    public void killReplica() {
        kill(followers().get(0));
    }

    @Override
    public void failOver() {
        kill(currentLeader());
        frozen.forEach(StoreServer::thaw);
        frozen.clear();
        leader = cluster.leader();
    }

    @Override
    public void close() {
        try (cluster) {
            proxies.values().forEach(FaultProxy::close);
        }
    }

    /** A busy machine can cause an election at any time. */
    private StoreServer currentLeader() {
        if (frozen.isEmpty()) {
            leader = cluster.leader();
        }
        return leader;
    }

    private List<StoreServer> followers() {
        StoreServer leading = currentLeader();
        return cluster.servers().stream()
                .filter(server -> !server.equals(leading))
                .toList();
    }

    /** The proxy then refuses connections, as the dead server's own port does. */
    private void kill(StoreServer server) {
        server.kill();
        proxyOf(server).cut();
    }

    private FaultProxy proxyOf(StoreServer server) {
        return Objects.requireNonNull(proxies.get(server));
    }
}
