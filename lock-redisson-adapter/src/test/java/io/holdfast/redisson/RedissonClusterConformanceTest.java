package io.holdfast.redisson;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.conformance.ClaimsAcksAfterAsk;
import io.holdfast.testkit.conformance.ClaimsMultiNameLocks;
import io.holdfast.testkit.conformance.ClaimsRecovery;
import io.holdfast.testkit.conformance.ClaimsSemaphores;
import io.holdfast.testkit.conformance.ClusterConformance;
import io.holdfast.testkit.conformance.LogsToStandardError;
import java.util.List;

class RedissonClusterConformanceTest extends ClusterConformance
        implements ClaimsMultiNameLocks,
                ClaimsSemaphores,
                ClaimsAcksAfterAsk,
                ClaimsRecovery,
                RecoversOnSuppliedRedisson,
                LogsToStandardError {
    @Override
    protected LockBackend connect(Topology topology) {
        return RedissonBackend.connect(topology);
    }

    @Override
    protected List<String> extraRights() {
        return RedissonRights.ON_A_CLUSTER;
    }
}
