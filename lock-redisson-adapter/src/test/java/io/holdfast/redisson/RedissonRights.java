package io.holdfast.redisson;

import java.util.List;
import java.util.stream.Stream;

/** The ACL rules that Redisson needs. Its lock's channels, and the keys by which it detects a cluster, lie outside the prefix. */
final class RedissonRights {
    static final List<String> BEYOND_THE_PROTOCOL = List.of(
            "+hincrby",
            "+hexists",
            "+unsubscribe",
            "+script|load",
            "+spublish",
            "~test1",
            "~test2",
            "&redisson_lock__channel:*");

    static final List<String> ON_A_CLUSTER = Stream.concat(
                    BEYOND_THE_PROTOCOL.stream(), Stream.of("+cluster|nodes", "+pubsub|numpat"))
            .toList();

    private RedissonRights() {}
}
