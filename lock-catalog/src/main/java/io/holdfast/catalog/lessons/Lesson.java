package io.holdfast.catalog.lessons;

import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.Optional;
import redis.clients.jedis.UnifiedJedis;

/** What sets one hand-rolled lock apart from the next: the commands that take and free the key. */
interface Lesson {

    /** One try, without waiting. The hold's {@code release} is the lesson's unlock. */
    Optional<Hold> tryLock(UnifiedJedis redis, String key, Duration lease);

    /** The lease for EX and EXPIRE, rounded up. */
    static long wholeSeconds(Duration lease) {
        return lease.plusMillis(999).toSeconds();
    }
}
