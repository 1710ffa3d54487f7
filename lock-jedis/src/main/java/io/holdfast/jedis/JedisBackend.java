package io.holdfast.jedis;

import io.holdfast.BackendOptions;
import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import java.util.List;
import redis.clients.jedis.UnifiedJedis;

/** Keeps locks in Redis through Jedis. */
public final class JedisBackend {
    private JedisBackend() {}

    public static LockBackend connect(Topology topology) {
        throw new UnsupportedOperationException();
    }

    public static LockBackend using(UnifiedJedis client) {
        throw new UnsupportedOperationException();
    }

    public static LockBackend using(UnifiedJedis client, BackendOptions options) {
        throw new UnsupportedOperationException();
    }

    public static LockBackend using(List<? extends UnifiedJedis> masters, BackendOptions options) {
        throw new UnsupportedOperationException();
    }
}
