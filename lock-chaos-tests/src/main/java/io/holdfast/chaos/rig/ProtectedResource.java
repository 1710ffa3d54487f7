package io.holdfast.chaos.rig;

import io.holdfast.chaos.history.Recorder.Attempt;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;

/**
 * What the locks protect: one counter per lock name, on a Redis server of its own that no fault touches. Holders add
 * one by a read and a later write, which loses an update unless they exclude each other. The counter refuses a token
 * older than the newest it has seen, and lets in any holder that has no token.
 *
 * <p>An instance is one connection. It is thread-safe, and calls take turns.
 */
public final class ProtectedResource implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 60_000;

    private final Jedis redis;
    private final String script;

    private ProtectedResource(Jedis redis) {
        this.redis = redis;
        this.script = redis.scriptLoad(source());
    }

    /** Connects to the server on this loopback port. */
    public static ProtectedResource connect(int port) {
        JedisClientConfig config = DefaultJedisClientConfig.builder()
                .timeoutMillis(TIMEOUT_MILLIS)
                .autoNegotiateProtocol(false)
                .build();
        return new ProtectedResource(new Jedis("127.0.0.1", port, config));
    }

    /** The counter of the hold's lock, or empty if the token was refused, which is recorded. */
    public OptionalLong read(Attempt hold) {
        Long value = access(hold, List.of(Long.toString(hold.token())));
        return value == null ? OptionalLong.empty() : OptionalLong.of(value);
    }

    /** Writes one more than was read, records the outcome, and says whether the write was taken. */
    public boolean write(Attempt hold, long read) {
        Long replaced = access(hold, List.of(Long.toString(hold.token()), Long.toString(read + 1)));
        if (replaced != null) {
            hold.wrote(read, replaced);
        }
        return replaced != null;
    }

    /** A read and then a write. */
    public boolean increment(Attempt hold) {
        OptionalLong value = read(hold);
        return value.isPresent() && write(hold, value.getAsLong());
    }

    @Override
    public synchronized void close() {
        redis.close();
    }

    private synchronized @Nullable Long access(Attempt hold, List<String> arguments) {
        if (redis.evalsha(script, List.of(hold.lock()), arguments) instanceof Long value) {
            return value;
        }
        hold.fenced();
        return null;
    }

    private static String source() {
        try (InputStream in = Objects.requireNonNull(ProtectedResource.class.getResourceAsStream("counter.lua"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
