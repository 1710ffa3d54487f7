package io.holdfast.jedis;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Topology;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.spi.LockBackend;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.internal.transport.ClusterContract;
import java.util.List;
import java.util.function.Consumer;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;

class JedisClusterTest extends ClusterContract {
    @Override
    protected RedisNode connect(Topology topology) {
        return JedisNodes.of(topology).get(0);
    }

    @Override
    protected LockBackend backend(Topology topology) {
        return JedisBackend.connect(topology);
    }

    @Override
    protected void withSuppliedClient(Topology topology, Consumer<RedisNode> test) {
        RedisEndpoint seed = topology.endpoints().get(0);
        try (RedisClusterClient client = RedisClusterClient.create(new HostAndPort(seed.host(), seed.port()))) {
            test.accept(JedisNodes.of(List.of(client), topology.options()).get(0));
            assertThat(client.incr("{b}own")).isOne();
        }
    }
}
