package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.NonDefaultSetting;
import io.holdfast.candidates.Settings;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Spring Integration's {@code RedisLockRegistry}, on Lettuce as in Spring Boot. */
enum SpringCandidate implements Candidate {
    /** The mode that Spring's manual prefers, with renewal. */
    PUB_SUB("spring", "reentrant and renewed, with no token, loss signal or replica acks."),
    /** Spring's default mode, with renewal. */
    SPIN(
            "spring-spin",
            "reentrant and renewed, with no token, loss signal or replica acks. Waiters poll every 100 ms."),
    /** The registry as its constructor makes it. */
    DEFAULT(
            "spring-default",
            "reentrant, with no renewal, token, loss signal or replica acks. Waiters poll every 100 ms.");

    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(60);

    private final String id;
    private final String claims;

    SpringCandidate(String id, String claims) {
        this.id = id;
        this.claims = claims;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String guarantee() {
        return "Spring's RedisLockRegistry: " + claims;
    }

    @Override
    public Set<Feature> features() {
        return this == DEFAULT ? Set.of(Feature.REENTRANT) : Set.of(Feature.REENTRANT, Feature.RENEWED);
    }

    @Override
    public boolean supports(Layout layout) {
        return layout != Layout.FIVE_MASTER;
    }

    @Override
    public Optional<String> redisKey(String name) {
        return Optional.of(Settings.USUAL_PREFIX + name);
    }

    @Override
    public List<String> nonDefaults(Settings settings) {
        List<String> changed = new ArrayList<>(NonDefaultSetting.describe(settings, NonDefaultSetting.COMMAND_TIMEOUT));
        if (this == PUB_SUB) {
            changed.add("pub/sub mode");
        }
        if (renews(settings)) {
            changed.add("renewal");
        }
        if (this != DEFAULT && settings.layout() == Layout.CLUSTER) {
            changed.add(SpringConnections.REFRESH_SETTING);
        }
        return changed;
    }

    @Override
    public CandidateClient connect(Settings settings) {
        return new Client(settings, this);
    }

    private boolean renews(Settings settings) {
        return this != DEFAULT && !settings.fixedLease();
    }

    /** A separate class, so that listing the candidates loads no Spring class. */
    private static final class Client implements CandidateClient {
        private final LettuceConnectionFactory connections;
        private final ThreadPoolTaskScheduler renewals = new ThreadPoolTaskScheduler();
        private final RedisLockRegistry registry;

        Client(Settings settings, SpringCandidate form) {
            connections = form == DEFAULT ? SpringConnections.byDefault(settings) : SpringConnections.advised(settings);
            registry = new RedisLockRegistry(
                    connections, SpringConnections.bareKeyPrefix(settings), settings.leaseOr(DEFAULT_LEASE));
            if (form == PUB_SUB) {
                registry.setRedisLockType(RedisLockType.PUB_SUB_LOCK);
            }
            if (form.renews(settings)) {
                // Otherwise every released lock would leave its cancelled renewal in the queue for a third of a lease.
                renewals.setRemoveOnCancelPolicy(true);
                renewals.initialize();
                registry.setRenewalTaskScheduler(renewals);
            }
        }

        @Override
        public CandidateLock lock(String name) {
            return new JdkLockAdapter(registry.obtain(name), ConcurrentModificationException.class) {
                /** The registry's only call that asks Redis about the owner. It throws if that is somebody else. */
                @Override
                boolean isStillMine() {
                    try {
                        registry.renewLock(name);
                        return true;
                    } catch (IllegalStateException lost) {
                        return false;
                    }
                }
            };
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
    }
}
