package io.holdfast.lettuce;

import io.holdfast.Topology;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.testkit.internal.transport.NodeContract;

class LettuceNodeTest extends NodeContract {
    @Override
    protected RedisNode connect(Topology topology) {
        return LettuceNodes.of(topology).get(0);
    }
}
