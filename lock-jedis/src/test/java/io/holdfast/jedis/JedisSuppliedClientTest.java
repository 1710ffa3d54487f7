package io.holdfast.jedis;

import io.holdfast.BackendOptions;
import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.internal.transport.SuppliedClientContract;
import java.util.List;
import java.util.stream.Collectors;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.Pool;

/** Jedis has no setting that prefers replicas, and its pool holds eight connections by default. */
class JedisSuppliedClientTest extends SuppliedClientContract {
    @Override
    protected Application application(Topology topology) {
        if (topology.kind() == Topology.Kind.SINGLE) {
            RedisClient client =
                    RedisClient.create("redis://" + topology.endpoints().get(0).address());
            return new OnJedis(client, client.getPool());
        }
        RedisSentinelClient client = RedisSentinelClient.builder()
                .masterName(topology.masterName().orElseThrow())
                .sentinels(topology.endpoints().stream()
                        .map(sentinel -> new HostAndPort(sentinel.host(), sentinel.port()))
                        .collect(Collectors.toSet()))
                .build();
        return new OnJedis(
                client,
                client.getPrimaryNodesConnectionMap().values().iterator().next());
    }

    private record OnJedis(UnifiedJedis client, Pool<Connection> pool) implements Application {
        @Override
        public LockBackend backend(BackendOptions options) {
            return JedisBackend.using(client, options);
        }

        @Override
        public String get(String key) {
            return client.get(key);
        }

        @Override
        public Object settings() {
            try (Connection pooled = pool.getResource()) {
                return List.of(
                        pool.getMaxTotal(), pool.getMaxWaitDuration(), pool.getNumActive(), pooled.getSoTimeout());
            }
        }

        @Override
        public void close() {
            client.close();
        }
    }
}
