package io.holdfast.chaos.scenario;

import io.holdfast.Topology;
import io.holdfast.candidates.Settings;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * {@link CellServers} for the locks on Redis.
 *
 * @param key on a cluster, faults strike the shard that has it
 */
record RedisServers(Deployment deployment, String key) implements CellServers {
    /** What the rig, Sentinels and replicas send, and what a client sends only to keep its connection. */
    private static final Pattern NOT_ABOUT_A_LOCK = Pattern.compile(
            "(info|ping|hello|auth|select|client|command|config|cluster|role|replconf|psync|publish|subscribe)(\\|.*)?");

    @Override
    public Settings settings() {
        return RedisSettings.of(deployment.topology());
    }

    @Override
    public Settings settingsVia(int proxyPort) {
        return RedisSettings.of(Topology.single("127.0.0.1:" + proxyPort));
    }

    @Override
    public int port() {
        return deployment.master().port();
    }

    @Override
    public long requests() {
        return deployment.servers().stream()
                .filter(RedisServer::isResponsive)
                .flatMap(server -> server.commandCalls().entrySet().stream())
                .filter(calls -> !NOT_ABOUT_A_LOCK.matcher(calls.getKey()).matches())
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    @Override
    public void restart() {
        deployment.master().restart();
    }

    @Override
    public void holdReplication(Lag lag) {
        List<RedisServer> replicas = deployment.replicasOf(deployment.masterOf(key));
        if (lag == Lag.ONE) {
            deployment.preferForPromotion(replicas.get(0));
            deployment.holdReplication(replicas.get(0));
        } else {
            replicas.forEach(deployment::holdReplication);
        }
    }

    @Override
    public void killReplica() {
        deployment.replicasOf(deployment.masterOf(key)).get(0).kill();
    }

    @Override
    public void failOver() {
        deployment.killMasterAndAwaitPromotion(deployment.masterOf(key));
    }

    @Override
    public void close() {
        deployment.close();
    }
}
