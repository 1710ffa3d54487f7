package io.holdfast.spi;

import org.jspecify.annotations.Nullable;

/**
 * One Redis server and how to log in to it. {@link #toString()} leaves the login out.
 *
 * @param host a name or an address; IPv6 without brackets
 * @param user null for the default user
 * @param password null for no login
 */
public record RedisEndpoint(
        String host,
        int port,
        @Nullable String user,
        @Nullable String password,
        int database,
        boolean tls) {

    /** {@code host:port}, for messages. */
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** Another server with the same login, database and TLS. */
    public RedisEndpoint at(String otherHost, int otherPort) {
        return new RedisEndpoint(otherHost, otherPort, user, password, database, tls);
    }

    @Override
    public String toString() {
        return (tls ? "rediss://" : "redis://") + address() + "/" + database;
    }
}
