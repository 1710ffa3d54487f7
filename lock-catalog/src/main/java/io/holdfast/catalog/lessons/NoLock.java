package io.holdfast.catalog.lessons;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.SetParams;

/**
 * The control of the fault matrix: it admits everybody, and its tokens rise because they are the time. It writes and
 * deletes a key only so that a proxy has a request to catch, and ignores the answers.
 */
public final class NoLock implements Candidate {

    @Override
    public String id() {
        return "no-lock";
    }

    @Override
    public String guarantee() {
        return "The control: it admits everybody, with the clock as its token.";
    }

    @Override
    public Origin origin() {
        return Origin.CONTROL;
    }

    @Override
    public boolean supports(Layout layout) {
        return true;
    }

    @Override
    public Optional<String> redisKey(String name) {
        return Optional.of(LessonClient.PREFIX + name);
    }

    @Override
    public List<String> nonDefaults(Settings settings) {
        return List.of();
    }

    @Override
    public CandidateClient connect(Settings settings) {
        return new LessonClient(NoLock::admit, settings, LessonClient::pooled);
    }

    private static Optional<Hold> admit(UnifiedJedis redis, String key, Duration lease) {
        ignoringFailure(() -> redis.set(key, "anybody", SetParams.setParams().px(lease.toMillis())));
        long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        return Optional.of(new Hold() {
            @Override
            public OptionalLong token() {
                return OptionalLong.of(now);
            }

            @Override
            public Release release() {
                ignoringFailure(() -> redis.del(key));
                return Release.DONE;
            }
        });
    }

    private static void ignoringFailure(Runnable command) {
        try {
            command.run();
        } catch (JedisException ignored) {
            // A fault must not turn a caller away either.
        }
    }
}
