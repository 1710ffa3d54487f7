package io.holdfast.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CommandMonitorTest {
    private static final String SCRIPT = "redis.call('SET', KEYS[1], 'a\\n\"b'); return redis.call('DEL', KEYS[1])";

    @Test
    void countsNeitherScriptCallsNorReplicationNorSentinels() throws Exception {
        try (Deployment deployment = Deployment.start(Layout.MASTER_REPLICA)) {
            RedisServer master = deployment.masters().get(0);
            try (CommandMonitor onMaster = new CommandMonitor(master);
                    CommandMonitor onReplica =
                            new CommandMonitor(deployment.replicas().get(0))) {
                master.call("EVAL", SCRIPT, "1", "key");
                master.call("eval", SCRIPT, "1", "key");
                String before = pings(master);
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> !pings(master).equals(before));

                Map<String, Long> sent = onMaster.finish();
                assertThat(sent).containsOnlyKeys("eval", "info").containsEntry("eval", 2L);
                assertThat(onReplica.finish()).isEmpty();
            }
        }
    }

    /** Changes whenever a Sentinel has pinged the server. */
    private static String pings(RedisServer server) {
        return ((String) server.call("INFO", "commandstats"))
                .lines()
                .filter(line -> line.startsWith("cmdstat_ping:"))
                .findFirst()
                .orElse("");
    }
}
