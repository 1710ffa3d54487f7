package io.holdfast.redisson;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.HostedService;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.conformance.ClaimsMultiNameLocks;
import io.holdfast.testkit.conformance.ClaimsRecovery;
import io.holdfast.testkit.conformance.ClaimsSemaphores;
import io.holdfast.testkit.conformance.HostedConformance;
import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("full")
class RedissonManagedNodesConformanceTest extends HostedConformance
        implements ClaimsMultiNameLocks, ClaimsSemaphores, ClaimsRecovery {
    RedissonManagedNodesConformanceTest() {
        super(HostedService.MANAGED_NODES, Layout.SINGLE);
    }

    @Override
    protected LockBackend connect(Topology topology) {
        return RedissonBackend.connect(topology);
    }

    @Override
    protected List<String> extraRights() {
        return RedissonRights.BEYOND_THE_PROTOCOL;
    }
}
