package io.holdfast.redisson;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.conformance.ClaimsMultiNameLocks;
import io.holdfast.testkit.conformance.ClaimsRecovery;
import io.holdfast.testkit.conformance.ClaimsSemaphores;
import io.holdfast.testkit.conformance.LogsToStandardError;
import io.holdfast.testkit.conformance.MasterReplicaConformance;
import java.util.List;

class RedissonMasterReplicaConformanceTest extends MasterReplicaConformance
        implements ClaimsMultiNameLocks,
                ClaimsSemaphores,
                ClaimsRecovery,
                RecoversOnSuppliedRedisson,
                LogsToStandardError {
    @Override
    protected LockBackend connect(Topology topology) {
        return RedissonBackend.connect(topology);
    }

    @Override
    protected List<String> extraRights() {
        return RedissonRights.BEYOND_THE_PROTOCOL;
    }
}
