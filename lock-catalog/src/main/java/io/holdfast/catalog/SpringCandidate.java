package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.NonDefaultSetting;
import io.holdfast.candidates.Settings;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.Layout;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Spring Integration's {@code RedisLockRegistry} with renewal, on Lettuce as in Spring Boot. */
enum SpringCandidate implements Candidate {
    /** The mode that Spring's manual prefers. */
    PUB_SUB,
    /** Spring's default mode. */
    SPIN;

    private static final String REGISTRY_KEY = "lock";
    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(60);

    /**
     * The same interval as Redisson's. Lettuce's manual advises periodic refresh on a cluster, though it is off by
     * default.
     */
    private static final Duration TOPOLOGY_REFRESH = Duration.ofSeconds(5);

    @Override
    public String id() {
        return this == PUB_SUB ? "spring" : "spring-spin";
    }

    @Override
    public String guarantee() {
        return "Spring's RedisLockRegistry: reentrant and renewed, with no token, loss signal or replica acks."
                + (this == SPIN ? " Waiters poll every 100 ms." : "");
    }

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.REENTRANT, Feature.RENEWED);
    }

    @Override
    public boolean supports(Layout layout) {
        return layout != Layout.FIVE_MASTER;
    }

    @Override
    public Optional<String> redisKey(String name) {
        return Optional.of(REGISTRY_KEY + ":" + name);
    }

    @Override
    public List<String> nonDefaults(Settings settings) {
        List<String> changed = new ArrayList<>(NonDefaultSetting.describe(settings, NonDefaultSetting.COMMAND_TIMEOUT));
        if (this == PUB_SUB) {
            changed.add("pub/sub mode");
        }
        if (!settings.fixedLease()) {
            changed.add("renewal");
        }
        if (settings.layout() == Layout.CLUSTER) {
            changed.add("topology refresh");
        }
        return changed;
    }

    @Override
    public CandidateClient connect(Settings settings) {
        return new Client(settings, this);
    }

    /** A separate class, so that listing the candidates loads no Spring class. */
    private static final class Client implements CandidateClient {
        private final LettuceConnectionFactory connections;
        private final ThreadPoolTaskScheduler renewals = new ThreadPoolTaskScheduler();
        private final RedisLockRegistry registry;

        Client(Settings settings, SpringCandidate mode) {
            LettuceClientConfiguration.LettuceClientConfigurationBuilder options = LettuceClientConfiguration.builder();
            Long timeout = settings.commandTimeoutMillis();
            if (timeout != null) {
                options.commandTimeout(Duration.ofMillis(timeout));
            }
            if (settings.login().tls()) {
                options.useSsl();
            }
            if (settings.layout() == Layout.CLUSTER) {
                options.clientOptions(ClusterClientOptions.builder()
                        .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                                .enablePeriodicRefresh(TOPOLOGY_REFRESH)
                                .build())
                        .build());
            }
            connections = new LettuceConnectionFactory(servers(settings), options.build());
            connections.afterPropertiesSet();
            // Without this, every released lock would leave its cancelled renewal in the queue for a third of a lease.
            renewals.setRemoveOnCancelPolicy(true);
            renewals.initialize();
            // The registry puts the colon back.
            String registryKey = settings.keyPrefix().replaceFirst(":$", "");
            registry = new RedisLockRegistry(connections, registryKey, settings.leaseOr(DEFAULT_LEASE));
            registry.setRedisLockType(mode == PUB_SUB ? RedisLockType.PUB_SUB_LOCK : RedisLockType.SPIN_LOCK);
            if (!settings.fixedLease()) {
                registry.setRenewalTaskScheduler(renewals);
            }
        }

        @Override
        public CandidateLock lock(String name) {
            return new JdkLockAdapter(registry.obtain(name), ConcurrentModificationException.class);
        }

        @Override
        public void close() {
            renewals.shutdown();
            try {
                registry.destroy();
            } finally {
                connections.destroy();
            }
        }

        private static RedisConfiguration servers(Settings settings) {
            if (settings.layout() == Layout.MASTER_REPLICA) {
                return new RedisSentinelConfiguration(
                        Objects.requireNonNull(settings.masterName()), new LinkedHashSet<>(settings.addresses()));
            }
            if (settings.layout() == Layout.CLUSTER) {
                return new RedisClusterConfiguration(settings.addresses());
            }
            RedisEndpoint server =
                    RedisSettings.topologyOf(settings).endpoints().get(0);
            RedisStandaloneConfiguration single = new RedisStandaloneConfiguration(server.host(), server.port());
            single.setUsername(server.user());
            single.setPassword(server.password());
            single.setDatabase(server.database());
            return single;
        }
    }
}
