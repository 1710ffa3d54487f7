package io.holdfast.jedis;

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
class JedisDragonflyConformanceTest extends HostedConformance
        implements ClaimsMultiNameLocks, ClaimsSemaphores, ClaimsPaths, ClaimsFairLocks {
    JedisDragonflyConformanceTest() {
        super(HostedService.DRAGONFLY_CLUSTER, Layout.SINGLE);
    }

    @Override
    protected LockBackend connect(Topology topology) {
        return JedisBackend.connect(topology);
    }
}
