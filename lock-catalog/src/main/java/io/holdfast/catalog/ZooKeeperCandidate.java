package io.holdfast.catalog;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.NonDefaultSetting;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import io.holdfast.catalog.store.StoreCluster;
import io.holdfast.testkit.Layout;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's {@code InterProcessMutex}. The session timeout plays the part of the lease. */
final class ZooKeeperCandidate implements Candidate {
    private static final int CONNECT_SECONDS = 15;

    @Override
    public String id() {
        return "zookeeper";
    }

    @Override
    public String guarantee() {
        return "Curator's InterProcessMutex: reentrant, fair, tied to a session and replicated by consensus.";
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.allOf(Feature.class);
    }

    @Override
    public Optional<Store> store() {
        return Optional.of(new ZooKeeperStore());
    }

    @Override
    public boolean supports(Layout layout) {
        return StoreCluster.supports(layout);
    }

    @Override
    public List<String> nonDefaults(Settings settings) {
        return NonDefaultSetting.describe(settings, NonDefaultSetting.COMMAND_TIMEOUT);
    }

    @Override
    public CandidateClient connect(Settings settings) {
        CuratorFrameworkFactory.Builder builder = CuratorFrameworkFactory.builder()
                .connectString(String.join(",", settings.addresses()))
                .retryPolicy(new ExponentialBackoffRetry(1000, 3))
                // The addresses may be proxies, which a client that learnt the real ones would bypass.
                .ensembleTracker(false);
        Long lease = settings.leaseMillis();
        if (lease != null) {
            builder.sessionTimeoutMs(Math.toIntExact(lease));
        }
        Long timeout = settings.commandTimeoutMillis();
        if (timeout != null) {
            builder.connectionTimeoutMs(Math.toIntExact(timeout));
        }
        CuratorFramework curator = builder.build();
        Client client = new Client(curator, new ConnectionWatch(curator));
        curator.start();
        try {
            // Curator keeps trying in the background, so a server that is down does not stop a client from starting.
            curator.blockUntilConnected(CONNECT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
        return client;
    }

    private record Client(CuratorFramework curator, ConnectionWatch connection) implements CandidateClient {
        @Override
        public CandidateLock lock(String name) {
            return new ZooKeeperLock(
                    curator, connection, "/locks/named-" + URLEncoder.encode(name, StandardCharsets.UTF_8));
        }

        @Override
        public void close() {
            curator.close();
        }
    }
}
