package io.holdfast.redisson;

import io.holdfast.BackendOptions;
import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import java.util.List;
import org.redisson.api.RedissonClient;

/** Backends that take and await each lock through Redisson's own. */
public final class RedissonBackend {
    private RedissonBackend() {}

    public static LockBackend connect(Topology topology) {
        throw new UnsupportedOperationException();
    }

    public static LockBackend using(RedissonClient client) {
        throw new UnsupportedOperationException();
    }

    public static LockBackend using(RedissonClient client, BackendOptions options) {
        throw new UnsupportedOperationException();
    }

    public static LockBackend using(List<RedissonClient> masters, BackendOptions options) {
        throw new UnsupportedOperationException();
    }
}
