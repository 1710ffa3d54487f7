package io.holdfast.candidates;

import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.RedissonRedLock;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;

/** Redisson's {@code RLock} in its default configuration, and {@code RedissonRedLock} on five masters. */
final class RedissonCandidate implements Candidate {
    private static final String PREFIX = "lock:";

    @Override
    public String id() {
        return "redisson";
    }

    @Override
    public String guarantee() {
        return "Redisson's RLock: reentrant and renewed by a watchdog, with no token and no loss signal.";
    }

    @Override
    public boolean supports(Layout layout) {
        return true;
    }

    @Override
    public Optional<String> redisKey(String name) {
        return Optional.of(PREFIX + name);
    }

    @Override
    public CandidateClient connect(Settings settings) {
        List<String> uris = settings.addresses().stream()
                .map(address -> "redis://" + address)
                .toList();
        List<List<String>> perClient = settings.layout() == Layout.FIVE_MASTER
                ? uris.stream().map(List::of).toList()
                : List.of(uris);
        Client client = new Client(new ArrayList<>(), settings);
        try {
            perClient.forEach(servers -> client.masters.add(Redisson.create(config(servers, settings))));
            return client;
        } catch (RuntimeException failure) {
            client.close();
            throw new UnavailableException(failure);
        }
    }

    private static Config config(List<String> uris, Settings settings) {
        Config config = new Config();
        config.setLockWatchdogTimeout(settings.leaseOr(Duration.ofMillis(config.getLockWatchdogTimeout()))
                .toMillis());
        // Redisson always waits for the connected replicas; this decides whether it refuses a lock that none confirmed.
        Integer acks = settings.replicaAcks();
        if (acks != null) {
            config.setCheckLockSyncedSlaves(acks > 0);
        }
        BaseConfig<?> servers = settings.layout() == Layout.MASTER_REPLICA
                ? config.useSentinelServers()
                        .setMasterName(settings.masterName())
                        .addSentinelAddress(uris.toArray(String[]::new))
                : config.useSingleServer().setAddress(uris.get(0));
        Long timeout = settings.commandTimeoutMillis();
        if (timeout != null) {
            servers.setTimeout(Math.toIntExact(timeout));
        }
        return config;
    }

    private record Client(List<RedissonClient> masters, Settings settings) implements CandidateClient {
        @Override
        public CandidateLock lock(String name) {
            RLock lock = named(PREFIX + name);
            Long lease = settings.leaseMillis();
            return settings.fixedLease() && lease != null
                    ? new FixedLease(lock, lease)
                    : new PlainLock(lock, IllegalMonitorStateException.class);
        }

        @Override
        public void close() {
            masters.forEach(master -> master.shutdown(0, 500, TimeUnit.MILLISECONDS));
        }

        @SuppressWarnings("deprecation") // It is the only lock that Redisson offers for independent masters.
        private RLock named(String key) {
            RLock[] locks = masters.stream().map(master -> master.getLock(key)).toArray(RLock[]::new);
            return locks.length == 1 ? locks[0] : new RedissonRedLock(locks);
        }
    }

    /** An explicit lease turns the watchdog off. */
    private static final class FixedLease extends PlainLock {
        private final RLock leased;
        private final long leaseMillis;

        FixedLease(RLock leased, long leaseMillis) {
            super(leased, IllegalMonitorStateException.class);
            this.leased = leased;
            this.leaseMillis = leaseMillis;
        }

        @Override
        void lock() throws InterruptedException {
            leased.lockInterruptibly(leaseMillis, TimeUnit.MILLISECONDS);
        }

        @Override
        boolean tryLock(long waitMillis) throws InterruptedException {
            return leased.tryLock(waitMillis, leaseMillis, TimeUnit.MILLISECONDS);
        }
    }
}
