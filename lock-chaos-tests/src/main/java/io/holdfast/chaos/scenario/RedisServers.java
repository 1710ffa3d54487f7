package io.holdfast.chaos.scenario;

import io.holdfast.Topology;
import io.holdfast.candidates.Settings;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.RedisServer;
import java.util.List;

/**
 * {@link CellServers} for the locks on Redis.
 *
 * @param key on a cluster, faults strike the shard that has it
 */
record RedisServers(Deployment deployment, String key) implements CellServers {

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
