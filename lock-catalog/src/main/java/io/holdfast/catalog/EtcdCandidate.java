package io.holdfast.catalog;

import io.etcd.jetcd.Client;
import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Feature;
import io.holdfast.candidates.NonDefaultSetting;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import io.holdfast.catalog.store.StoreCluster;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;

/** etcd's own lock service, through jetcd. */
final class EtcdCandidate implements Candidate {
    /** The default of etcd's own sessions. */
    private static final Duration LEASE = Duration.ofSeconds(60);

    /** The default of etcdctl. By itself, jetcd waits for a server without limit. */
    private static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(5);

    /** gRPC prints notices through the JDK's logging, which forgets the level of a logger that nobody refers to. */
    private static final Logger GRPC_LOG = Logger.getLogger("io.grpc");

    @Override
    public String id() {
        return "etcd";
    }

    @Override
    public String guarantee() {
        return "etcd's lock: fair, tied to a lease that is kept alive, and replicated by consensus.";
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.complementOf(EnumSet.of(Feature.REENTRANT));
    }

    @Override
    public boolean isReentrant() {
        return false;
    }

    @Override
    public Optional<Store> store() {
        return Optional.of(new EtcdStore());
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
        GRPC_LOG.setLevel(Level.SEVERE);
        Client etcd = Client.builder()
                .endpoints(settings.addresses().stream().map(EtcdStore::url).toArray(String[]::new))
                .build();
        EtcdSessions sessions =
                new EtcdSessions(etcd, settings.leaseOr(LEASE), settings.commandTimeoutOr(COMMAND_TIMEOUT));
        return new CandidateClient() {
            @Override
            public CandidateLock lock(String name) {
                return new EtcdLock(etcd, sessions, name);
            }

            @Override
            public void close() {
                try (etcd) {
                    sessions.close();
                }
            }
        };
    }
}
