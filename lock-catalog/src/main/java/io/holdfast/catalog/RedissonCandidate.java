package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.LockKind;
import io.holdfast.candidates.NonDefaultSetting;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.UnavailableException;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.RedissonRedLock;
import org.redisson.api.RLock;
import org.redisson.api.RReadWriteLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;

/**
 * Redisson in its default configuration: {@code RLock} and {@code RReadWriteLock}, with {@code RedissonRedLock} on five
 * masters.
 */
enum RedissonCandidate implements Candidate {
    PLAIN("redisson", "Redisson's RLock: reentrant and renewed by a watchdog, with no token and no loss signal."),
    /** What Redisson's manual advises for guarding an outside resource. */
    FENCED("redisson-fenced", "Redisson's RFencedLock: as RLock, with a token from a counter beside the lock."),
    FAIR("redisson-fair", "Redisson's fair lock: as RLock, in order of arrival.");

    /** The default of 5 lets a client wait for only 250 names, and Redisson's error then advises raising it. */
    private static final int SUBSCRIPTIONS_PER_CONNECTION = 5000;

    /** Under the default of 7.5 s most of 10,000 waits that begin together fail, with the same advice. */
    private static final int SUBSCRIPTION_TIMEOUT_MILLIS = 600_000;

    private final String id;
    private final String guarantee;

    RedissonCandidate(String id, String guarantee) {
        this.id = id;
        this.guarantee = guarantee;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String guarantee() {
        return guarantee;
    }

    @Override
    public Set<Feature> features() {
        Set<Feature> features = EnumSet.of(Feature.REENTRANT, Feature.RENEWED, Feature.REPLICA_ACKS);
        if (this != PLAIN) {
            features.add(this == FENCED ? Feature.TOKEN : Feature.FAIR);
        }
        return features;
    }

    @Override
    public boolean supports(Layout layout) {
        return this == PLAIN || layout != Layout.FIVE_MASTER;
    }

    @Override
    public Optional<String> lacks(LockKind kind, Layout layout) {
        if (kind == LockKind.HIERARCHY) {
            return Optional.of("Redisson has no hierarchical lock.");
        }
        if (kind == LockKind.READ_WRITE && this != PLAIN) {
            return Optional.of("Redisson's read-write lock gives no token and keeps no order.");
        }
        if (kind == LockKind.READ_WRITE && layout == Layout.FIVE_MASTER) {
            return Optional.of("Redisson has no read-write lock for independent masters.");
        }
        return Optional.empty();
    }

    @Override
    public Optional<String> redisKey(String name) {
        return Optional.of(Settings.USUAL_PREFIX + name);
    }

    @Override
    public List<String> nonDefaults(Settings settings) {
        List<String> changed = new ArrayList<>(
                NonDefaultSetting.describe(settings, NonDefaultSetting.FIXED_LEASE, NonDefaultSetting.COMMAND_TIMEOUT));
        if (Integer.valueOf(0).equals(settings.replicaAcks())) {
            changed.add("no replica check");
        }
        if (settings.manyWaits()) {
            changed.add("raised subscription limits");
        }
        return changed;
    }

    @Override
    public CandidateClient connect(Settings settings) {
        List<String> uris = settings.addresses().stream()
                .map(address -> (settings.login().tls() ? "rediss://" : "redis://") + address)
                .toList();
        List<List<String>> perClient = settings.layout() == Layout.FIVE_MASTER
                ? uris.stream().map(List::of).toList()
                : List.of(uris);
        Client client = new Client(new ArrayList<>(), settings, this);
        try {
            perClient.forEach(servers -> client.masters.add(Redisson.create(config(servers, settings))));
            return client;
        } catch (RuntimeException failure) {
            client.close();
            throw new UnavailableException(failure);
        }
    }

    private static Config config(List<String> uris, Settings settings) {
        Config config = new Config()
                .setUsername(settings.login().user())
                .setPassword(settings.login().password());
        config.setLockWatchdogTimeout(settings.leaseOr(Duration.ofMillis(config.getLockWatchdogTimeout()))
                .toMillis());
        // Redisson always waits for the connected replicas; this decides whether it refuses a lock that none confirmed.
        Integer acks = settings.replicaAcks();
        if (acks != null) {
            config.setCheckLockSyncedSlaves(acks > 0);
        }
        String[] addresses = uris.toArray(String[]::new);
        BaseConfig<?> servers = switch (settings.layout()) {
            case SINGLE, FIVE_MASTER ->
                config.useSingleServer()
                        .setAddress(addresses[0])
                        .setDatabase(settings.login().database());
            case MASTER_REPLICA ->
                config.useSentinelServers().setMasterName(settings.masterName()).addSentinelAddress(addresses);
            case CLUSTER -> config.useClusterServers().addNodeAddress(addresses);
        };
        if (settings.manyWaits()) {
            servers.setSubscriptionsPerConnection(SUBSCRIPTIONS_PER_CONNECTION);
            servers.setSubscriptionTimeout(SUBSCRIPTION_TIMEOUT_MILLIS);
        }
        Long timeout = settings.commandTimeoutMillis();
        if (timeout != null) {
            servers.setTimeout(Math.toIntExact(timeout));
        }
        return config;
    }

    private record Client(List<RedissonClient> masters, Settings settings, RedissonCandidate form)
            implements CandidateClient {
        @Override
        public CandidateLock lock(String name) {
            return switch (form) {
                case PLAIN -> new RedissonLocks.Plain(named(key(name)), fixedLease());
                case FENCED -> new RedissonLocks.Fenced(masters.get(0).getFencedLock(key(name)), fixedLease());
                case FAIR -> new RedissonLocks.Plain(masters.get(0).getFairLock(key(name)), fixedLease());
            };
        }

        @Override
        public ReadWrite readWriteLock(String name) {
            if (form != PLAIN || masters.size() > 1) {
                return CandidateClient.super.readWriteLock(name);
            }
            RReadWriteLock lock = masters.get(0).getReadWriteLock(key(name));
            return new ReadWrite(
                    new RedissonLocks.Plain(lock.readLock(), fixedLease()),
                    new RedissonLocks.Plain(lock.writeLock(), fixedLease()));
        }

        @Override
        public void close() {
            masters.forEach(master -> master.shutdown(0, 500, TimeUnit.MILLISECONDS));
        }

        private String key(String name) {
            return settings.keyPrefix() + name;
        }

        private @Nullable Long fixedLease() {
            return settings.fixedLease() ? settings.leaseMillis() : null;
        }

        @SuppressWarnings("deprecation") // It is the only lock that Redisson offers for independent masters.
        private RLock named(String key) {
            RLock[] locks = masters.stream().map(master -> master.getLock(key)).toArray(RLock[]::new);
            return locks.length == 1 ? locks[0] : new RedissonRedLock(locks);
        }
    }
}
