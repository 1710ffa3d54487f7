package io.holdfast.catalog;

import io.holdfast.candidates.Settings;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.Layout;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Objects;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration.LettuceClientConfigurationBuilder;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Spring Data Redis on Lettuce, as in Spring Boot, for the locks that are built on it. */
final class SpringConnections {
    /** How the report words the one setting in which {@link #advised} differs from {@link #byDefault}. */
    static final String REFRESH_SETTING = "topology refresh";

    /** The same interval as Redisson's. */
    private static final Duration TOPOLOGY_REFRESH = Duration.ofSeconds(5);

    private SpringConnections() {}

    static LettuceConnectionFactory byDefault(Settings settings) {
        return open(settings, LettuceClientConfiguration.builder());
    }

    /** Lettuce's manual advises periodic refresh on a cluster, though it is off by default. */
    static LettuceConnectionFactory advised(Settings settings) {
        LettuceClientConfigurationBuilder options = LettuceClientConfiguration.builder();
        if (settings.layout() == Layout.CLUSTER) {
            options.clientOptions(ClusterClientOptions.builder()
                    .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                            .enablePeriodicRefresh(TOPOLOGY_REFRESH)
                            .build())
                    .build());
        }
        return open(settings, options);
    }

    /** For the libraries that put a colon behind their prefix themselves. */
    static String bareKeyPrefix(Settings settings) {
        return settings.keyPrefix().replaceFirst(":$", "");
    }

    private static LettuceConnectionFactory open(Settings settings, LettuceClientConfigurationBuilder options) {
        Long timeout = settings.commandTimeoutMillis();
        if (timeout != null) {
            options.commandTimeout(Duration.ofMillis(timeout));
        }
        if (settings.login().tls()) {
            options.useSsl();
        }
        LettuceConnectionFactory connections = new LettuceConnectionFactory(servers(settings), options.build());
        connections.afterPropertiesSet();
        return connections;
    }

    private static RedisConfiguration servers(Settings settings) {
        if (settings.layout() == Layout.MASTER_REPLICA) {
            return new RedisSentinelConfiguration(
                    Objects.requireNonNull(settings.masterName()), new LinkedHashSet<>(settings.addresses()));
        }
        if (settings.layout() == Layout.CLUSTER) {
            return new RedisClusterConfiguration(settings.addresses());
        }
        RedisEndpoint server = RedisSettings.topologyOf(settings).endpoints().get(0);
        RedisStandaloneConfiguration single = new RedisStandaloneConfiguration(server.host(), server.port());
        single.setUsername(server.user());
        single.setPassword(server.password());
        single.setDatabase(server.database());
        return single;
    }
}
