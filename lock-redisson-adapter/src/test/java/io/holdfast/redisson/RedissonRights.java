package io.holdfast.redisson;

import java.util.List;

/** The ACL rules that Redisson's own lock needs. Its channels lie outside the key prefix. */
final class RedissonRights {
    static final List<String> BEYOND_THE_PROTOCOL = List.of("+hincrby", "&redisson_lock__channel:*");

    private RedissonRights() {}
}
