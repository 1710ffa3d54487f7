package io.holdfast.jedis;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.internal.transport.TlsContract;

class JedisTlsTest extends TlsContract {
    @Override
    protected LockBackend connect(Topology topology) {
        return JedisBackend.connect(topology);
    }
}
