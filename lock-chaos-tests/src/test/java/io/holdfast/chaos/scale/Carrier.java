package io.holdfast.chaos.scale;

import io.holdfast.LockClient;
import io.holdfast.Topology;
import io.holdfast.jedis.JedisBackend;
import io.holdfast.lettuce.LettuceBackend;
import io.holdfast.redisson.RedissonBackend;
import java.time.Duration;

/** The client library under a lock client. */
enum Carrier {
    JEDIS,
    LETTUCE,
    REDISSON;

    /** With a timeout that no stall of the machine reaches. */
    LockClient connect(Topology topology) {
        Topology patient = topology.withCommandTimeout(Duration.ofSeconds(20));
        return LockClient.create(
                switch (this) {
                    case JEDIS -> JedisBackend.connect(patient);
                    case LETTUCE -> LettuceBackend.connect(patient);
                    case REDISSON -> RedissonBackend.connect(patient);
                });
    }
}
