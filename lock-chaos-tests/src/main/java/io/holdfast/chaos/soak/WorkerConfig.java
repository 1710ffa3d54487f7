package io.holdfast.chaos.soak;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.holdfast.Topology;
import io.holdfast.candidates.Settings;
import io.holdfast.catalog.RedisSettings;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What one client process does in one round.
 *
 * @param actor unique in the round, so a process that replaces a killed one has a new name
 * @param folder where the round's histories go
 */
record WorkerConfig(
        String actor,
        Backend backend,
        List<SoakLockKind> kinds,
        Settings settings,
        long recoveryGraceMillis,
        int resourcePort,
        String folder,
        long seed) {
    /**
     * Redlock's {@code maxLease}. It is longer than the default recovery grace, yet short enough that a restarted
     * master soon votes again.
     */
    static final Duration MAX_LEASE = Duration.ofSeconds(4);

    static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(1);

    private static final Duration OUTLASTS_A_FAILOVER = Duration.ofSeconds(12);
    private static final ObjectMapper JSON = new ObjectMapper();

    static WorkerConfig parse(String json) throws IOException {
        return JSON.readValue(json, WorkerConfig.class);
    }

    String toJson() throws IOException {
        return JSON.writeValueAsString(this);
    }

    Topology topology() {
        return RedisSettings.topologyOf(settings).withRecoveryGrace(Duration.ofMillis(recoveryGraceMillis));
    }

    /** A lease that is still valid when a master that lost it grants again, so that only a reclaim protects its holder. */
    Duration longLease() {
        return settings.layout() == Layout.FIVE_MASTER ? MAX_LEASE : OUTLASTS_A_FAILOVER;
    }

    Path history() {
        return Path.of(folder, actor + ".jsonl");
    }
}
