package io.holdfast.lettuce;

import io.holdfast.BackendOptions;
import io.holdfast.Topology;
import io.holdfast.spi.LockBackend;
import io.lettuce.core.RedisClient;
import java.util.List;

/** Keeps locks in Redis through Lettuce. */
public final class LettuceBackend {
    private LettuceBackend() {}

    public static LockBackend connect(Topology topology) {
        throw new UnsupportedOperationException();
    }

    public static LockBackend using(RedisClient client) {
        throw new UnsupportedOperationException();
    }

    public static LockBackend using(RedisClient client, BackendOptions options) {
        throw new UnsupportedOperationException();
    }

    public static LockBackend using(List<? extends RedisClient> masters, BackendOptions options) {
        throw new UnsupportedOperationException();
    }
}
