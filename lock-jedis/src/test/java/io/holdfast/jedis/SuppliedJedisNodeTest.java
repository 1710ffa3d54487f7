package io.holdfast.jedis;

import io.holdfast.Topology;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.internal.transport.NodeContract;
import java.util.List;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;

class SuppliedJedisNodeTest extends NodeContract {
    @Override
    protected RedisNode connect(Topology topology) {
        RedisEndpoint server = topology.endpoints().get(0);
        // With the protocol given, the client makes no connection of its own to find it out.
        RedisClient client = closeLater(RedisClient.builder()
                .hostAndPort(server.host(), server.port())
                .clientConfig(DefaultJedisClientConfig.builder()
                        .resp3()
                        .user(server.user())
                        .password(server.password())
                        .database(server.database())
                        .build())
                .build());
        return JedisNodes.of(List.of(client), topology.options()).get(0);
    }
}
