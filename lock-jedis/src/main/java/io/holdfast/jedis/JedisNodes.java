package io.holdfast.jedis;

import io.holdfast.BackendOptions;
import io.holdfast.Topology;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.transport.Server;
import io.holdfast.internal.transport.Transport;
import io.holdfast.internal.util.Checks;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisCluster;
import redis.clients.jedis.JedisSentinelPool;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.Pool;

/** Turns a topology, or each kind of Jedis client, into nodes. */
@SuppressWarnings("deprecation") // The older client types are still what many applications have.
final class JedisNodes {
    private JedisNodes() {}

    static List<RedisNode> of(Topology topology) {
        TlsLayer tls = new TlsLayer(topology);
        return transport(topology.options())
                .nodes(topology, endpoint -> new JedisWire(new EndpointOpener(endpoint, tls)));
    }

    static List<RedisNode> of(List<? extends UnifiedJedis> clients, BackendOptions options) {
        // Every client is checked before the first thread starts.
        List<Function<Transport, RedisNode>> recipes = new ArrayList<>();
        for (UnifiedJedis client : clients) {
            if (clients.size() > 1 && (client instanceof RedisClusterClient || client instanceof JedisCluster)) {
                throw Checks.clusterAsRedlockMaster();
            }
            String label = clients.size() == 1 ? "the Jedis client" : "Jedis client " + (recipes.size() + 1);
            recipes.add(recipe(Objects.requireNonNull(client, "client"), label));
        }
        Transport transport = transport(options);
        return recipes.stream().map(recipe -> recipe.apply(transport)).toList();
    }

    static RedisNode of(Pool<Jedis> pool, BackendOptions options) {
        if (Objects.requireNonNull(pool, "pool") instanceof JedisSentinelPool sentinels) {
            Handshakes handshakes = new Handshakes();
            return transport(options)
                    .following(() -> new PoolServer(pool, sentinels.getCurrentHostMaster(), handshakes));
        }
        return transport(options).direct(new PoolServer(pool, "the Jedis pool"));
    }

    /** Adds one replica ack under Sentinel, unless the user has chosen a number. */
    static BackendOptions optionsFor(Object client, BackendOptions options) {
        boolean sentinel = client instanceof RedisSentinelClient || client instanceof JedisSentinelPool;
        return Objects.requireNonNull(options, "options").withDefaultReplicaAcks(sentinel ? 1 : 0);
    }

    private static Function<Transport, RedisNode> recipe(UnifiedJedis client, String label) {
        try {
            if (client instanceof RedisClusterClient cluster) {
                return recipe(new ClusterPools(cluster::getClusterNodes, cluster::refreshClusterTopology));
            }
            if (client instanceof JedisCluster cluster) {
                return recipe(new ClusterPools(cluster::getClusterNodes, cluster::refreshClusterTopology));
            }
            if (client instanceof RedisClient standalone) {
                Server server = new PoolServer(standalone.getPool(), label);
                return transport -> transport.direct(server);
            }
            if (client instanceof RedisSentinelClient sentinels) {
                Handshakes handshakes = new Handshakes();
                Objects.requireNonNull(masterOf(sentinels, handshakes));
                return transport -> transport.following(() -> masterOf(sentinels, handshakes));
            }
        } catch (ClassCastException customProvider) {
            throw unsupported("A Jedis client with a connection provider of its own");
        }
        throw unsupported("A Jedis client of type " + client.getClass().getName());
    }

    private static Function<Transport, RedisNode> recipe(ClusterPools pools) {
        return transport -> transport.cluster(pools.seeds(), pools::serverAt);
    }

    private static Server masterOf(RedisSentinelClient client, Handshakes handshakes) {
        return new PoolServer(
                client.getPrimaryNodesConnectionMap().values().iterator().next(),
                client.getCurrentMaster(),
                handshakes);
    }

    private static IllegalArgumentException unsupported(String what) {
        return new IllegalArgumentException(what + " does not show how it connects. "
                + "Give a plain RedisClient, RedisSentinelClient or RedisClusterClient, or use JedisBackend.connect.");
    }

    private static Transport transport(BackendOptions options) {
        Objects.requireNonNull(options, "options");
        return new Transport(options, () -> {});
    }
}
