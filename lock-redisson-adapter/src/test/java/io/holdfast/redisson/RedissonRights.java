package io.holdfast.redisson;

import java.util.List;

/** The ACL rules that Redisson needs. Its lock's channels, and the keys by which it detects a cluster, lie outside the prefix. */
final class RedissonRights {
    static final List<String> BEYOND_THE_PROTOCOL = List.of(
            "+hincrby", "+hexists", "+unsubscribe", "+script|load", "~test1", "~test2", "&redisson_lock__channel:*");

    private RedissonRights() {}
}
