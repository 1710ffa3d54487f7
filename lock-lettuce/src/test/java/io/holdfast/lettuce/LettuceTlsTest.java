package io.holdfast.lettuce;

import static org.assertj.core.api.Assertions.assertThatIOException;

import io.holdfast.Topology;
import io.holdfast.internal.transport.connection.ServerConnection;
import io.holdfast.internal.transport.connection.Tls;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.PrivateCa;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.ServerTls;
import io.holdfast.testkit.internal.transport.TlsContract;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LettuceTlsTest extends TlsContract {
    @Override
    protected LockBackend connect(Topology topology) {
        return LettuceBackend.connect(topology);
    }

    /** A login that came after the failed handshake would learn only that the connection is closed. */
    @Test
    void failedHandshakeFailsTheOpeningItself() {
        ClientOptions sendingNothing = ClientOptions.builder()
                .protocolVersion(ProtocolVersion.RESP2)
                .pingBeforeActivateConnection(false)
                .build();
        try (RedisServer server =
                RedisServer.startTls(ServerTls.presenting(PrivateCa.create().issue()))) {
            Topology topology = Topology.single(server.uri());
            OwnClient client = new OwnClient(new Tls(topology), sendingNothing);
            var connection = new LettuceConnection(
                    client.get(), LettuceUris.bare(topology.endpoints().get(0), Duration.ofSeconds(30)));
            try {
                assertThatIOException()
                        .isThrownBy(() -> connection.open(ServerConnection.Purpose.COMMANDS))
                        .withStackTraceContaining("certification path");
            } finally {
                connection.close();
                client.shutDown();
            }
        }
    }
}
