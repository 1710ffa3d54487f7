package io.holdfast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Topology;
import io.holdfast.testkit.internal.Port;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class RedisServerTest {
    @Test
    void anAppendOnlyFileOutlivesARestartUnlessASnapshotOrAnEmptyDiskIsAskedFor() {
        try (RedisServer synced = RedisServer.start()) {
            synced.syncEveryWrite();
            synced.call("SET", "a", "1");
            synced.restart();
            assertThat(synced.call("GET", "a")).isEqualTo("1");

            synced.saveSnapshot();
            synced.call("SET", "a", "2");
            synced.restart();
            assertThat(synced.call("GET", "a")).isEqualTo("1");

            synced.restartEmpty();
            assertThat(synced.callLong("DBSIZE")).isZero();
            assertThat(synced.config("appendfsync")).contains("always");
        }
    }

    @Test
    void repliesComeBackAsPlainValues() {
        try (RedisServer server = RedisServer.start()) {
            byte[] binary = {(byte) 0xFF, 0, '\r', '\n'};

            assertThat(server.call("MSET", "text", "Grüße", "binary", binary)).isEqualTo("OK");
            assertThat(server.call("MGET", "text", "absent")).isEqualTo(Arrays.asList("Grüße", null));
            assertThat(server.callBytes("GET", "binary")).isEqualTo(binary);
            assertThat(server.call("INCRBY", "n", 7)).isEqualTo(7L);
            assertThatThrownBy(() -> server.call("HLEN", "text"))
                    .isInstanceOf(RedisErrorException.class)
                    .hasMessageStartingWith("WRONGTYPE");
        }
    }

    @Test
    void countsCommands() {
        try (RedisServer server = RedisServer.start()) {
            server.call("EVAL", "return redis.call('INCR', KEYS[1])", 1, "n");

            assertThat(server.commandCalls()).containsEntry("eval", 1L).containsEntry("incr", 1L);
        }
    }

    @Test
    void restartsEmptyOrFromItsSnapshot() {
        try (RedisServer server = RedisServer.start()) {
            server.call("SET", "k", "unsaved");
            server.restart();
            assertThat(server.call("GET", "k")).isNull();

            server.call("SET", "k", "saved");
            server.saveSnapshot();
            server.call("SET", "k", "newer");
            server.restart();
            assertThat(server.call("GET", "k")).isEqualTo("saved");

            server.restartEmpty();
            assertThat(server.call("GET", "k")).isNull();
        }
    }

    @Test
    void aKilledServerKeepsItsPort() {
        try (RedisServer server = RedisServer.start()) {
            server.kill();

            assertThatThrownBy(() -> server.call("PING"))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("not running");
            assertThatThrownBy(() -> Port.reserve(server.port())).isInstanceOf(BindException.class);
        }
    }

    @Test
    void anotherServerOnItsPortIsNotMistakenForIt() {
        Port port = Port.reserve();
        try (RedisServer first = RedisServer.startOn(port, null)) {
            assertThatThrownBy(() -> RedisServer.startOn(port, null)).isInstanceOf(Port.TakenException.class);
            assertThat(first.call("PING")).isEqualTo("PONG");
        }
    }

    @Test
    void aFrozenServerAnswersOnlyAfterTheThaw() throws IOException {
        try (RedisServer server = RedisServer.start();
                RawClient client = new RawClient(server.port())) {
            server.freeze();
            client.send("INCR n");
            client.expectSilence();

            server.thaw();
            client.expect(":1");
        }
    }

    @Test
    void aPasswordLocksOutClientsButNotTheTest() throws IOException {
        try (RedisServer server = RedisServer.start("requirepass \"p@ss word\"");
                RawClient client = new RawClient(server.port())) {
            client.send("PING");

            assertThat(client.line()).startsWith("-NOAUTH");
            assertThat(server.call("PING")).isEqualTo("PONG");
            assertThat(Topology.single(server.uri("default", "p@ss word"))
                            .endpoints()
                            .get(0)
                            .password())
                    .isEqualTo("p@ss word");
        }
    }

    @Test
    void callsOutliveTheirConnectionAndAnInterrupt() {
        try (RedisServer server = RedisServer.start()) {
            server.call("CLIENT", "KILL", "TYPE", "normal", "SKIPME", "no");
            Thread.currentThread().interrupt();
            Object reply = server.call("INCR", "n");
            server.restart();

            assertThat(Thread.interrupted()).isTrue();
            assertThat(reply).isEqualTo(1L);
        }
    }

    @Test
    void aBadConfigurationIsQuoted() {
        assertThatThrownBy(() -> RedisServer.start("maxmemmory 2mb"))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("maxmemmory 2mb");
    }

    @Test
    void aOneNodeClusterEnforcesSlots() {
        try (RedisServer node = RedisServer.startOneNodeCluster()) {
            assertThat(node.call("MSET", "{a}1", 1, "{a}2", 2)).isEqualTo("OK");
            assertThatThrownBy(() -> node.call("MGET", "a", "b")).hasMessageStartingWith("CROSSSLOT");
        }
    }
}
