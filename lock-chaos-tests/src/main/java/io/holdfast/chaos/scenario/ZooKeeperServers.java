package io.holdfast.chaos.scenario;

import io.holdfast.candidates.Settings;
import io.holdfast.catalog.ZooKeeperEnsemble;
import io.holdfast.catalog.ZooKeeperEnsemble.Server;
import java.util.ArrayList;
import java.util.List;

/** {@link CellServers} for the locks on ZooKeeper: the leader stands for the master, and a frozen follower lags. */
final class ZooKeeperServers implements CellServers {
    private final ZooKeeperEnsemble ensemble;
    private final Server firstLeader;
    private final List<Server> frozen = new ArrayList<>();

    ZooKeeperServers(ZooKeeperEnsemble ensemble) {
        this.ensemble = ensemble;
        this.firstLeader = ensemble.leader();
    }

    @Override
    public Settings settings() {
        return ensemble.settings();
    }

    @Override
    public Settings settingsVia(int proxyPort) {
        return Settings.ofZooKeeper(List.of("127.0.0.1:" + proxyPort));
    }

    @Override
    public int port() {
        return firstLeader.port();
    }

    @Override
    public void restart() {
        firstLeader.kill();
        firstLeader.restart();
    }

    @Override
    public void holdReplication(Lag lag) {
        int lagging = switch (lag) {
            case ONE -> 1;
            case ALL -> 2;
        };
        ensemble.servers().stream()
                .filter(server -> !server.equals(firstLeader))
                .limit(lagging)
                .forEach(frozen::add);
        frozen.forEach(Server::freeze);
    }

    @Override
    public void killReplica() {
        ensemble.servers().stream()
                .filter(server -> !server.equals(firstLeader))
                .findFirst()
                .orElseThrow()
                .kill();
    }

    @Override
    public void failOver() {
        firstLeader.kill();
        frozen.forEach(Server::thaw);
        ensemble.leader();
    }

    @Override
    public void close() {
        ensemble.close();
    }
}
