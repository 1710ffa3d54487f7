package io.holdfast.jedis;

import java.lang.reflect.Field;
import java.net.Socket;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.providers.ConnectionProvider;
import redis.clients.jedis.providers.SentineledConnectionProvider;
import redis.clients.jedis.util.IOUtils;
import redis.clients.jedis.util.Pool;

/**
 * Reads fields of an application's client. Jedis 6, 7 and 8 have different client classes, and the older ones lack the
 * getters, but these fields are the same in all three. Only {@code using} needs them.
 */
final class JedisInternals {
    private JedisInternals() {}

    /** Null for a client that is one bare connection. */
    static @Nullable ConnectionProvider providerOf(UnifiedJedis client) {
        return (ConnectionProvider) read(UnifiedJedis.class, "provider", client);
    }

    static Pool<?> masterPoolOf(SentineledConnectionProvider sentinels) {
        return (Pool<?>) Objects.requireNonNull(read(SentineledConnectionProvider.class, "pool", sentinels));
    }

    /** Null if the application makes its own sockets. */
    static @Nullable HostAndPort addressOf(Connection connection) {
        return read(Connection.class, "socketFactory", connection) instanceof DefaultJedisSocketFactory sockets
                ? sockets.getHostAndPort()
                : null;
    }

    /** Safe from any thread, unlike {@code disconnect}, which first sends what is in the connection's buffer. */
    static void breakOff(Connection connection) {
        connection.setBroken();
        IOUtils.closeQuietly((Socket) read(Connection.class, "socket", connection));
    }

    private static <T> @Nullable Object read(Class<T> type, String name, T owner) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(owner);
        } catch (ReflectiveOperationException | SecurityException hidden) {
            throw new IllegalArgumentException(
                    "This version of Jedis does not show how its clients connect. Use JedisBackend.connect.", hidden);
        }
    }
}
