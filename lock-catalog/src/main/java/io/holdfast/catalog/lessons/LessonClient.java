package io.holdfast.catalog.lessons;

import io.holdfast.Topology;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.UnavailableException;
import io.holdfast.catalog.PollingLock;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.spi.RedisEndpoint;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import redis.clients.jedis.Connection;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;

/** What the lessons share: a Jedis client, and waiting by sleeping and trying again. */
final class LessonClient implements CandidateClient {
    static final String PREFIX = "lock:";

    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);
    private static final int CONNECTIONS = 64;

    private final Lesson lesson;
    private final String prefix;
    private final Duration lease;
    private final UnifiedJedis redis;

    LessonClient(Lesson lesson, Settings settings, Function<Topology, UnifiedJedis> open) {
        this.lesson = lesson;
        this.prefix = settings.keyPrefix();
        this.lease = settings.leaseOr(DEFAULT_LEASE);
        this.redis = onRedis(() -> open.apply(RedisSettings.topologyOf(settings)));
    }

    @Override
    public CandidateLock lock(String name) {
        String key = prefix + name;
        return new PollingLock(
                () -> onRedis(() -> lesson.tryLock(redis, key, lease)).map(Held::new));
    }

    @Override
    public void close() {
        redis.close();
    }

    private record Held(Hold lesson) implements Hold {
        @Override
        public OptionalLong token() {
            return lesson.token();
        }

        @Override
        public Release release() {
            return onRedis(lesson::release);
        }
    }

    private static <T> T onRedis(Supplier<T> commands) {
        try {
            return commands.get();
        } catch (JedisException failure) {
            throw new UnavailableException(failure);
        }
    }

    static UnifiedJedis pipelined(Topology topology) {
        HostAndPort server = servers(topology).get(0);
        return RedisClient.builder()
                .hostAndPort(server)
                .clientConfig(config(topology))
                .commandExecutor(new PipelinedExecutor(new Connection(server, config(topology))))
                .build();
    }

    private static List<HostAndPort> servers(Topology topology) {
        return topology.endpoints().stream()
                .map(server -> new HostAndPort(server.host(), server.port()))
                .toList();
    }

    private static JedisClientConfig config(Topology topology) {
        RedisEndpoint login = topology.endpoints().get(0);
        return DefaultJedisClientConfig.builder()
                .user(login.user())
                .password(login.password())
                .database(login.database())
                .sslOptions(login.tls() ? SslOptions.builder().build() : null)
                .timeoutMillis((int) topology.options().commandTimeout().toMillis())
                .build();
    }

    static UnifiedJedis pooled(Topology topology) {
        List<HostAndPort> servers = servers(topology);
        JedisClientConfig config = config(topology);
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setMaxTotal(CONNECTIONS);
        pool.setMaxIdle(CONNECTIONS);
        if (topology.kind() == Topology.Kind.SENTINEL) {
            return RedisSentinelClient.builder()
                    .masterName(topology.masterName().orElseThrow())
                    .sentinels(Set.copyOf(servers))
                    .clientConfig(config)
                    .poolConfig(pool)
                    .build();
        }
        if (topology.kind() == Topology.Kind.CLUSTER) {
            return RedisClusterClient.builder()
                    .nodes(Set.copyOf(servers))
                    .clientConfig(config)
                    .poolConfig(pool)
                    .build();
        }
        return RedisClient.builder()
                .hostAndPort(servers.get(0))
                .clientConfig(config)
                .poolConfig(pool)
                .build();
    }
}
