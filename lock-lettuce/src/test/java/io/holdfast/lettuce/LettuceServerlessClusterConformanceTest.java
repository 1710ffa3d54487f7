package io.holdfast.lettuce;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.HostedService;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.conformance.ClaimsFairLocks;
import io.holdfast.testkit.conformance.ClaimsMultiNameLocks;
import io.holdfast.testkit.conformance.ClaimsPaths;
import io.holdfast.testkit.conformance.ClaimsSemaphores;
import io.holdfast.testkit.conformance.HostedConformance;
import org.junit.jupiter.api.Tag;

@Tag("full")
class LettuceServerlessClusterConformanceTest extends HostedConformance
        implements ClaimsMultiNameLocks, ClaimsSemaphores, ClaimsPaths, ClaimsFairLocks {
    LettuceServerlessClusterConformanceTest() {
        super(HostedService.ELASTICACHE_SERVERLESS, Layout.CLUSTER);
    }

    @Override
    protected LockBackend connect(Topology topology) {
        return LettuceBackend.connect(topology);
    }
}
