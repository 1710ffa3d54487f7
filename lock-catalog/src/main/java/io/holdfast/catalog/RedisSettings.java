package io.holdfast.catalog;

import io.holdfast.Topology;
import io.holdfast.candidates.Settings;
import io.holdfast.spi.RedisEndpoint;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Converts between a candidate's {@link Settings} and Holdfast's {@link Topology}, which the candidate API lacks. */
public final class RedisSettings {
    private RedisSettings() {}

    /** Defaults on the Redis servers of a deployment, or of a route to it. Its options are not taken over. */
    public static Settings of(Topology topology) {
        Layout layout = switch (topology.kind()) {
            case SINGLE -> Layout.SINGLE;
            case SENTINEL -> Layout.MASTER_REPLICA;
            case REDLOCK -> Layout.FIVE_MASTER;
            case CLUSTER -> Layout.CLUSTER;
        };
        List<String> addresses =
                topology.endpoints().stream().map(RedisEndpoint::address).toList();
        RedisEndpoint first = topology.endpoints().get(0);
        Settings.Login login = new Settings.Login(first.user(), first.password(), first.database(), first.tls());
        return new Settings(
                layout,
                addresses,
                topology.masterName().orElse(null),
                login,
                Settings.USUAL_PREFIX,
                null,
                false,
                null,
                null,
                null,
                null,
                false);
    }

    /** The Redis servers as a Holdfast topology, with the options that were asked for. */
    public static Topology topologyOf(Settings settings) {
        String[] uris = settings.uris().toArray(String[]::new);
        Topology topology = switch (settings.layout()) {
            case SINGLE -> Topology.single(uris[0]);
            case MASTER_REPLICA -> Topology.sentinel(Objects.requireNonNull(settings.masterName(), "masterName"), uris);
            case FIVE_MASTER -> Topology.redlock(uris);
            case CLUSTER -> Topology.cluster(uris);
        };
        if (settings.replicaAcks() != null) {
            topology = topology.withReplicaAcks(settings.replicaAcks());
        }
        if (settings.maxLeaseMillis() != null) {
            topology = topology.withMaxLease(Duration.ofMillis(settings.maxLeaseMillis()));
        }
        if (settings.recoveryGraceMillis() != null) {
            topology = topology.withRecoveryGrace(Duration.ofMillis(settings.recoveryGraceMillis()));
        }
        return settings.commandTimeoutMillis() == null
                ? topology
                : topology.withCommandTimeout(Duration.ofMillis(settings.commandTimeoutMillis()));
    }
}
