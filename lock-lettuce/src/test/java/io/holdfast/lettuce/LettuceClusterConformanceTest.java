package io.holdfast.lettuce;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.conformance.ClaimsAcksAfterAsk;
import io.holdfast.testkit.conformance.ClaimsFairLocks;
import io.holdfast.testkit.conformance.ClaimsFewRequests;
import io.holdfast.testkit.conformance.ClaimsHandOver;
import io.holdfast.testkit.conformance.ClaimsMultiNameLocks;
import io.holdfast.testkit.conformance.ClaimsPaths;
import io.holdfast.testkit.conformance.ClaimsRecovery;
import io.holdfast.testkit.conformance.ClaimsSemaphores;
import io.holdfast.testkit.conformance.ClaimsShardChannels;
import io.holdfast.testkit.conformance.ClusterConformance;
import io.holdfast.testkit.conformance.LogsToStandardError;

class LettuceClusterConformanceTest extends ClusterConformance
        implements ClaimsMultiNameLocks,
                ClaimsSemaphores,
                ClaimsPaths,
                ClaimsFairLocks,
                ClaimsAcksAfterAsk,
                ClaimsFewRequests,
                ClaimsHandOver,
                ClaimsRecovery,
                ClaimsShardChannels,
                RecoversOnSuppliedLettuce,
                LogsToStandardError {
    @Override
    protected LockBackend connect(Topology topology) {
        return LettuceBackend.connect(topology);
    }
}
