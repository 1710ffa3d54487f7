package io.holdfast.catalog.lessons;

import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.Optional;
import redis.clients.jedis.UnifiedJedis;

/**
 * UNSAFE. Looks whether the key is free, then writes it.
 *
 * <p>Two clients can both look before either writes, and both enter. The key has no expiry either, so a holder that
 * crashes keeps everyone out for ever.
 */
final class GetThenSet implements Lesson {
    @Override
    public Optional<Hold> tryLock(UnifiedJedis redis, String key, Duration lease) {
        if (redis.get(key) != null) {
            return Optional.empty();
        }
        // The flaw: someone else may have set the key since the GET.
        redis.set(key, "locked");
        return Optional.of(() -> {
            redis.del(key);
            return Hold.Release.DONE;
        });
    }
}
