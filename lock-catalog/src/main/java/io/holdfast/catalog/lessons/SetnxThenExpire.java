package io.holdfast.catalog.lessons;

import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.Optional;
import redis.clients.jedis.UnifiedJedis;

/**
 * UNSAFE. Checks and writes in one command, so only one client enters, and then adds an expiry.
 *
 * <p>A client that dies between the two commands leaves a key that never expires.
 */
final class SetnxThenExpire implements Lesson {
    @Override
    @SuppressWarnings("deprecation") // SETNX is the point.
    public Optional<Hold> tryLock(UnifiedJedis redis, String key, Duration lease) {
        if (redis.setnx(key, "locked") == 0) {
            return Optional.empty();
        }
        // The flaw: until this command arrives, the key has no expiry.
        redis.expire(key, Lesson.wholeSeconds(lease));
        return Optional.of(() -> {
            redis.del(key);
            return Hold.Release.DONE;
        });
    }
}
