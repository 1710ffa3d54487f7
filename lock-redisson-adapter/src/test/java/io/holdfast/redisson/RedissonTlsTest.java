package io.holdfast.redisson;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.internal.transport.TlsContract;

class RedissonTlsTest extends TlsContract {
    @Override
    protected LockBackend connect(Topology topology) {
        return RedissonBackend.connect(topology);
    }
}
