package io.holdfast.redisson;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.conformance.SingleConformance;

class RedissonSingleConformanceTest extends SingleConformance {
    @Override
    protected LockBackend connect(Topology topology) {
        return RedissonBackend.connect(topology);
    }
}
