package io.holdfast.internal;

import io.holdfast.BackendOptions;
import io.holdfast.internal.node.Gate;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.spi.LockBackend;
import java.util.List;

/** Builds a backend on the nodes that a client module supplies. */
public final class Backends {
    private Backends() {}

    /**
     * The lock on one master, or Redlock on several. The backend owns the nodes. It asks each once, for at most a
     * command timeout, and fails, closing them, on what cannot mend itself, such as a wrong password. A server that is
     * down is only a warning.
     */
    public static LockBackend on(List<RedisNode> nodes, BackendOptions options) {
        throw new UnsupportedOperationException();
    }

    /** As {@link #on}, taking the key on each node through the gate at the same index. */
    public static LockBackend through(List<Gate> gates, List<RedisNode> nodes, BackendOptions options) {
        throw new UnsupportedOperationException();
    }
}
