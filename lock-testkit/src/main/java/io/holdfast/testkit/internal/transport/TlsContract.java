package io.holdfast.testkit.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockUnavailableException;
import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.PrivateCa;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.ServerTls;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** TLS with a private CA. */
@Execution(ExecutionMode.CONCURRENT)
public abstract class TlsContract {
    private static final Duration SOON = Duration.ofSeconds(30);
    private static final PrivateCa CA = PrivateCa.create();
    private static final PrivateCa.Issued CLIENT = CA.issueFor("client");
    private static final ServerTls TLS = ServerTls.presenting(CA.issue());

    protected abstract LockBackend connect(Topology topology);

    @ParameterizedTest
    @EnumSource
    void privateCaAndClientCertificateReachEveryServer(Layout layout) throws InterruptedException {
        try (Deployment redis = Deployment.startTls(layout, TLS.requiringClientCertificates())) {
            Topology topology = redis.topology()
                    .withTrustManagers(CA.trustManagers())
                    .withKeyManagers(CLIENT.keyManagers())
                    .withCommandTimeout(SOON);
            try (LockClient alice = LockClient.create(connect(topology));
                    LockClient bob = LockClient.create(connect(topology))) {
                LockHandle held = alice.lock("job").acquire(SOON);
                CompletableFuture<LockHandle> waiting = bob.lock("job").acquireAsync(SOON);
                await("a subscription")
                        .atMost(SOON)
                        .until(() -> redis.servers().stream()
                                .anyMatch(server -> !server.callList("PUBSUB", "CHANNELS", "*lock:*")
                                        .isEmpty()));
                assertThat(waiting).isNotDone();

                held.close();

                try (LockHandle next = waiting.join()) {
                    assertThat(next.token()).isGreaterThan(held.token());
                }
            }
        }
    }

    @Test
    void serverOfAnotherAuthorityIsRefusedAndTheCauseNamed() {
        try (RedisServer server = RedisServer.startTls(TLS)) {
            assertRefused(server, Topology.single(server.uri()), "certification path");
        }
    }

    @Test
    void certificateOfAnotherHostIsRefusedAndTheCauseNamed() {
        try (RedisServer server = RedisServer.startTls(ServerTls.presenting(CLIENT))) {
            assertRefused(
                    server,
                    Topology.single(server.uri()).withTrustManagers(CA.trustManagers()),
                    "subject alternative name");
        }
    }

    private void assertRefused(RedisServer server, Topology topology, String cause) {
        try (LockClient locks = LockClient.create(connect(topology.withCommandTimeout(SOON)))) {
            assertThatExceptionOfType(LockUnavailableException.class)
                    .isThrownBy(locks.lock("job")::tryAcquire)
                    .withMessageContaining(cause);
        }
        assertThat(server.callLong("DBSIZE")).isZero();
    }
}
