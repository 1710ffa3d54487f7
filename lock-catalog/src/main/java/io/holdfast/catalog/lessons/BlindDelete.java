package io.holdfast.catalog.lessons;

import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.Optional;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.params.SetParams;

/**
 * UNSAFE. Writes the key and its expiry in one command, so no crash can leave it behind for ever.
 *
 * <p>The key does not say whose it is. A holder that outlasts its lease deletes the lock of whoever came next.
 */
final class BlindDelete implements Lesson {
    @Override
    public Optional<Hold> tryLock(UnifiedJedis redis, String key, Duration lease) {
        if (redis.set(key, "locked", SetParams.setParams().nx().ex(Lesson.wholeSeconds(lease))) == null) {
            return Optional.empty();
        }
        return Optional.of(() -> {
            // The flaw: by now the key may be someone else's.
            redis.del(key);
            return Hold.Release.DONE;
        });
    }
}
