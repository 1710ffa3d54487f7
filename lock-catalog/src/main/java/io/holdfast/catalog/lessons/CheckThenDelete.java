package io.holdfast.catalog.lessons;

import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.params.SetParams;

/**
 * UNSAFE. Stores a random owner in the key, and compares it before deleting.
 *
 * <p>Comparing and deleting are two commands. If the lease ends between them, the successor's lock is deleted.
 */
final class CheckThenDelete implements Lesson {
    @Override
    public Optional<Hold> tryLock(UnifiedJedis redis, String key, Duration lease) {
        String owner = UUID.randomUUID().toString();
        if (redis.set(key, owner, SetParams.setParams().nx().ex(Lesson.wholeSeconds(lease))) == null) {
            return Optional.empty();
        }
        return Optional.of(() -> {
            if (!owner.equals(redis.get(key))) {
                return Hold.Release.LOSS_REPORTED;
            }
            // The flaw: the key may have changed hands since the GET.
            redis.del(key);
            return Hold.Release.DONE;
        });
    }
}
