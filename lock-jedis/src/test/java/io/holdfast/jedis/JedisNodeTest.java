package io.holdfast.jedis;

import io.holdfast.Topology;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.testkit.internal.transport.NodeContract;

class JedisNodeTest extends NodeContract {
    @Override
    protected RedisNode connect(Topology topology) {
        return JedisNodes.of(topology).get(0);
    }
}
