package io.holdfast.redisson;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.conformance.MasterReplicaConformance;

class RedissonMasterReplicaConformanceTest extends MasterReplicaConformance {
    @Override
    protected LockBackend connect(Topology topology) {
        return RedissonBackend.connect(topology);
    }
}
