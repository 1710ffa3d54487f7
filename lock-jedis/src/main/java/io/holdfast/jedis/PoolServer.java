package io.holdfast.jedis;

import io.holdfast.internal.transport.Server;
import io.holdfast.internal.transport.Wire;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.util.Pool;

/**
 * The server behind an application's pool. Connections come from the pool's factory, with its address, login and TLS,
 * but never enter the pool. So an exhausted pool cannot starve a renewal, and the pool never gets back a connection that
 * is subscribed or has another timeout.
 */
final class PoolServer implements Server {
    private final Pool<?> pool;
    private final Handshakes handshakes;
    private final @Nullable HostAndPort master;
    private volatile String address;

    /** A pool does not tell its address, so {@code label} stands for it until the first connection does. */
    PoolServer(Pool<?> pool, String label) {
        this.pool = pool;
        handshakes = new Handshakes();
        master = null;
        address = label;
    }

    /** The pool of a Sentinel client, while that client takes this server for the master. */
    PoolServer(Pool<?> pool, HostAndPort master, Handshakes handshakes) {
        this.pool = pool;
        this.handshakes = handshakes;
        this.master = master;
        address = master.toString();
    }

    @Override
    public String address() {
        return address;
    }

    @Override
    public Wire newWire() {
        return new JedisWire(this::open);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PoolServer that && pool.equals(that.pool) && Objects.equals(master, that.master);
    }

    @Override
    public int hashCode() {
        return Objects.hash(pool, master);
    }

    private Connection open(Consumer<Closeable> onClose) throws IOException {
        Connection connection = handshakes.open(() -> pool, onClose);
        connection.setSoTimeout(0);
        HostAndPort reached = JedisInternals.addressOf(connection);
        if (reached != null && master == null) {
            address = reached.toString();
        } else if (reached != null && !reached.equals(master)) {
            // A Sentinel client names its new master a moment before its pool connects there.
            throw new IOException("the client is changing masters");
        }
        return connection;
    }
}
