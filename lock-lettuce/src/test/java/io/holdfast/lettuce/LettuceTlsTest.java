package io.holdfast.lettuce;

import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.holdfast.testkit.internal.transport.TlsContract;

class LettuceTlsTest extends TlsContract {
    @Override
    protected LockBackend connect(Topology topology) {
        return LettuceBackend.connect(topology);
    }
}
