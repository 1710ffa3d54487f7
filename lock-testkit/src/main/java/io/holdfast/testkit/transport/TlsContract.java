package io.holdfast.testkit.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.PrivateCa;
import io.holdfast.testkit.ServerTls;
import java.time.Duration;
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
        try (Deployment redis = Deployment.startTls(layout, TLS.requiringClientCertificates());
                LockClient locks = LockClient.create(connect(redis.topology()
                        .withTrustManagers(CA.trustManagers())
                        .withKeyManagers(CLIENT.keyManagers())
                        .withCommandTimeout(SOON)));
                LockHandle held = locks.lock("job").acquire(SOON)) {
            assertThat(redis.mastersOf("lock:" + held.name()))
                    .anyMatch(master -> master.callLong("EXISTS", "lock:job") == 1);
        }
    }
}
