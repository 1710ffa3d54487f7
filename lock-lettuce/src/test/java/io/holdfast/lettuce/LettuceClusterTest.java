package io.holdfast.lettuce;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Topology;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.transport.ClusterContract;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.function.Consumer;

class LettuceClusterTest extends ClusterContract {
    @Override
    protected RedisNode connect(Topology topology) {
        return LettuceNodes.of(topology).get(0);
    }

    @Override
    protected LockBackend backend(Topology topology) {
        return LettuceBackend.connect(topology);
    }

    @Override
    protected void withSuppliedClient(Topology topology, Consumer<RedisNode> test) {
        RedisEndpoint seed = topology.endpoints().get(0);
        try (RedisClusterClient client = RedisClusterClient.create(RedisURI.create(seed.host(), seed.port()));
                var own = client.connect()) {
            assertThat(own.sync().incr("{b}own")).isOne();
            test.accept(LettuceNodes.of(client, topology.options()));
            assertThat(own.sync().incr("{b}own")).isEqualTo(2);
        }
    }
}
