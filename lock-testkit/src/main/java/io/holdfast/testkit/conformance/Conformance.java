package io.holdfast.testkit.conformance;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Both parts of the suite, for a backend that follows Holdfast's protocol on Redis. Extend {@link SingleConformance}, {@link
 * MasterReplicaConformance}, {@link FiveMasterConformance} or {@link ClusterConformance}, which choose the layout and add its own tests,
 * or {@link HostedConformance}. For any other backend, extend {@link BackendConformance}.
 */
@ExtendWith(FixtureResolver.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
public abstract class Conformance
        implements ApiTests,
                ClaimsNamedHolders,
                ClaimsNoStarvation,
                ClaimsEarlyExpiry,
                StoredKeys,
                ConnectionFaults,
                NothingGrows,
                ServerTrouble,
                IdleConnections {
    Conformance() {}

    abstract Layout layout();

    Deployment startServers(String... extraConfig) {
        return Deployment.start(layout(), extraConfig);
    }

    /** A new backend on these servers. The suite closes it. */
    protected abstract LockBackend connect(Topology topology);

    /** The ACL rules that the backend documents beyond the protocol's, such as {@code +hincrby}. None by default. */
    protected List<String> extraRights() {
        return List.of();
    }
}
