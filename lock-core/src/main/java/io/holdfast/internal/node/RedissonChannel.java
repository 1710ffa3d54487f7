package io.holdfast.internal.node;

/** Where Redisson announces that a lock is free. */
public final class RedissonChannel {
    public static final String PREFIX = "redisson_lock__channel:";

    private RedissonChannel() {}

    public static String of(String key) {
        return PREFIX + (key.contains("{") ? key : "{" + key + "}");
    }
}
