package io.holdfast.redisson;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Topology;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.transport.ClusterContract;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

class RedissonClusterTest extends ClusterContract {
    @Override
    protected RedisNode connect(Topology topology) {
        return OwnClients.nodes(topology).get(0);
    }

    @Override
    protected LockBackend backend(Topology topology) {
        return RedissonBackend.connect(topology);
    }

    @Override
    protected void withSuppliedClient(Topology topology, Consumer<RedisNode> test) {
        RedisEndpoint seed = topology.endpoints().get(0);
        Config config = Rig.smallConfig();
        config.useClusterServers()
                .addNodeAddress("redis://" + seed.address())
                .setScanInterval(200)
                .setTimeout(1000)
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1);
        RedissonClient client = Redisson.create(config);
        try {
            test.accept(
                    SuppliedClients.nodes(List.of(client), topology.options()).get(0));
            assertThat(client.getAtomicLong("{b}own").incrementAndGet()).isOne();
        } finally {
            client.shutdown(0, 100, TimeUnit.MILLISECONDS);
        }
    }
}
