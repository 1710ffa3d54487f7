package io.holdfast.testkit;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * The testkit's connections to one server. They log in as a user of their own, as do replicas and Sentinels, so a test
 * may do what it likes to the default user.
 */
final class AdminClient {
    static final String USER = "testkit";
    static final String PASSWORD = "testkit-on-loopback";

    private final int port;
    private final @Nullable ServerTls tls;
    private final Deque<RespConnection> idle = new ConcurrentLinkedDeque<>();

    AdminClient(int port, @Nullable ServerTls tls) {
        this.port = port;
        this.tls = tls;
    }

    @Nullable
    Object call(Object... command) throws IOException {
        RespConnection used = idle.poll();
        if (used != null) {
            try {
                return callOn(used, command);
            } catch (SocketTimeoutException e) {
                throw e;
            } catch (IOException e) {
                // A failover or CLIENT KILL closed it while it lay idle, and the others with it.
                disconnect();
            }
        }
        return callOn(logIn(), command);
    }

    /** For the few commands that have no reply. Returns once the server has run it. */
    void tell(Object... command) throws IOException {
        try (RespConnection connection = logIn()) {
            connection.send(command);
            connection.call("PING");
        }
    }

    void disconnect() {
        for (RespConnection each = idle.poll(); each != null; each = idle.poll()) {
            each.close();
        }
    }

    private RespConnection logIn() throws IOException {
        RespConnection connection = new RespConnection(port, tls);
        try {
            connection.call("AUTH", USER, PASSWORD);
            return connection;
        } catch (IOException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private @Nullable Object callOn(RespConnection connection, Object... command) throws IOException {
        try {
            Object reply = connection.call(command);
            idle.push(connection);
            return reply;
        } catch (RedisErrorException e) {
            idle.push(connection);
            throw e;
        } catch (IOException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }
}
