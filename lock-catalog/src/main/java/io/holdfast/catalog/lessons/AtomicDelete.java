package io.holdfast.catalog.lessons;

import io.holdfast.candidates.Hold;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.params.SetParams;

/**
 * UNSAFE. Compares and deletes in one script, so it never frees another holder's lock.
 *
 * <p>Nothing renews the lease, so long work goes on unprotected. A holder that asks again waits for itself. A replica
 * that is promoted before it has the key lets a second holder in.
 */
final class AtomicDelete implements Lesson {
    private static final String DELETE_IF_OWNER =
            "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end return redis.call('DEL', KEYS[1])";

    @Override
    public Optional<Hold> tryLock(UnifiedJedis redis, String key, Duration lease) {
        String owner = UUID.randomUUID().toString();
        if (redis.set(key, owner, SetParams.setParams().nx().px(lease.toMillis())) == null) {
            return Optional.empty();
        }
        return Optional.of(() -> {
            long deleted = (Long) redis.eval(DELETE_IF_OWNER, 1, key, owner);
            return deleted == 1 ? Hold.Release.DONE : Hold.Release.LOSS_REPORTED;
        });
    }
}
