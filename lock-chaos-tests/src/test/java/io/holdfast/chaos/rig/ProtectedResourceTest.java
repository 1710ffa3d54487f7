package io.holdfast.chaos.rig;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.check.Anomaly;
import io.holdfast.chaos.check.Finding;
import io.holdfast.chaos.check.Judge;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.Recorder;
import io.holdfast.chaos.history.Recorder.Attempt;
import io.holdfast.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ProtectedResourceTest {
    private static final long LARGEST_TOKEN = (1L << 53) - 1;

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose
    private final ProtectedResource resource = ProtectedResource.connect(server.port());

    private final List<Event> history = new ArrayList<>();

    @Test
    void withoutTokensAnOldHolderOverwritesItsSuccessor() {
        Attempt old = hold("alice", 0);
        long read = resource.read(old).orElseThrow();
        resource.increment(hold("bob", 0));

        assertThat(resource.write(old, read)).isTrue();
        assertThat(server.call("HGET", "lock", "value")).isEqualTo("1");
        assertThat(Judge.events(history).findings())
                .extracting(Finding::anomaly)
                .containsExactly(Anomaly.LOST_UPDATE);
    }

    @Test
    void aSuccessorsReadIsEnoughToShutOutAnOlderToken() {
        Attempt old = hold("alice", LARGEST_TOKEN - 1);
        long read = resource.read(old).orElseThrow();
        Attempt successor = hold("bob", LARGEST_TOKEN);
        resource.read(successor);

        assertThat(resource.write(old, read)).isFalse();
        assertThat(resource.read(old)).isEmpty();
        assertThat(resource.increment(successor)).isTrue();
        assertThat(server.call("HGET", "lock", "value")).isEqualTo("1");
        assertThat(Judge.events(history).findings())
                .extracting(Finding::anomaly)
                .containsExactly(Anomaly.STALE_ACCESS);
    }

    private Attempt hold(String actor, long token) {
        Attempt attempt = new Recorder(history::add, actor).acquiring("lock", Duration.ofSeconds(1));
        attempt.acquired(token, () -> true);
        return attempt;
    }
}
