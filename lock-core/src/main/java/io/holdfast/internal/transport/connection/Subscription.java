package io.holdfast.internal.transport.connection;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.util.Text;
import io.holdfast.internal.util.Threads;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one channel subscribed, on a connection and a thread of its own. */
public final class Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(320);
    private static final long FORBIDDEN_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Connector connector;
    private final String channel;
    private final Handler handler;
    private final Thread thread = Threads.named("subscriber").newThread(this::work);
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile @Nullable ServerConnection connection;
    private volatile boolean closed;

    public Subscription(Connector connector, String channel, RedisNode.Subscriber subscriber) {
        this(connector, channel, new Handler() {
            @Override
            public void subscribed(ServerConnection connection, String same) {
                subscriber.subscribed();
            }

            @Override
            public void unavailable() {
                subscriber.unavailable();
            }

            @Override
            public void message(String same, String text) {
                subscriber.message(text);
            }
        });
    }

    public Subscription(Connector connector, String channel, Handler handler) {
        this.connector = connector;
        this.channel = channel;
        this.handler = handler;
    }

    public void start() {
        thread.start();
    }

    /** Reconnects and subscribes again at once. For when the master has moved. */
    public void restart() {
        ServerConnection current = connection;
        if (current != null) {
            current.close();
        }
        LockSupport.unpark(thread);
    }

    public void close() {
        closed = true;
        restart();
        thread.interrupt();
    }

    private void work() {
        long pause = FIRST_PAUSE_NANOS;
        while (!closed) {
            Outcome outcome = listenOnce();
            if (outcome != Outcome.BROKE && !closed) {
                handler.unavailable();
            }
            pause = switch (outcome) {
                case BROKE -> FIRST_PAUSE_NANOS;
                case FAILED -> Math.min(LONGEST_PAUSE_NANOS, pause * 2);
                case FORBIDDEN -> FORBIDDEN_PAUSE_NANOS;
            };
            LockSupport.parkNanos(this, pause);
        }
    }

    private Outcome listenOnce() {
        int generation = connector.generation();
        ServerConnection opened;
        try {
            opened = connector.open(ServerConnection.Purpose.MESSAGES);
        } catch (NodeException unreachable) {
            return Outcome.FAILED;
        }
        connection = opened;
        Heartbeat heartbeat = new Heartbeat(opened);
        try {
            if (!closed && generation == connector.generation()) {
                heartbeat.watch();
                opened.listen(channel, heartbeat);
            }
        } catch (ErrorReplyException refusal) {
            return refused(String.valueOf(refusal.getMessage()));
        } catch (IOException | RuntimeException broken) {
            LOG.debug("The subscription on {} broke.", connector.address(), broken);
        } finally {
            opened.close();
            handler.ended();
        }
        connector.recheckMaster();
        return heartbeat.confirmed ? Outcome.BROKE : Outcome.FAILED;
    }

    private Outcome refused(String error) {
        if (!error.startsWith("NOPERM") && !error.startsWith("ERR")) {
            return Outcome.FAILED;
        }
        warnOnce(channel, error);
        return Outcome.FORBIDDEN;
    }

    public void warnOnce(String forbidden, String error) {
        if (!warned.getAndSet(true)) {
            LOG.warn(
                    "{} forbids subscribing to {}, so changes there are noticed later, by asking: {}",
                    connector.address(),
                    Text.quote(forbidden),
                    error);
        }
    }

    /** Takes the subscription's events, on an I/O thread or the timer's. It must not block. */
    public interface Handler {

        void subscribed(ServerConnection connection, String channel);

        void message(String channel, String text);

        /** A connection is closed, for whatever reason. */
        default void ended() {}

        default void unavailable() {}

        default void refused(String error) {}

        default void ping(ServerConnection connection) {
            connection.ping();
        }
    }

    private enum Outcome {
        BROKE,
        FAILED,
        FORBIDDEN
    }

    /**
     * Listens on one connection. A connection can die silently, so it is pinged regularly and closed if nothing comes
     * back.
     */
    private final class Heartbeat implements ServerConnection.Listener {
        private final ServerConnection connection;
        private volatile boolean confirmed;
        private volatile boolean heard;
        private boolean pinged;

        Heartbeat(ServerConnection connection) {
            this.connection = connection;
        }

        @Override
        public void subscribed(String name) {
            confirmed = true;
            heard = true;
            handler.subscribed(connection, name);
        }

        @Override
        public void message(String name, String text) {
            heard = true;
            handler.message(name, text);
        }

        @Override
        public void answered(@Nullable String error) {
            heard = true;
            if (error != null) {
                handler.refused(error);
            }
        }

        void watch() {
            connector.timer().after(connector.timeoutNanos(), this::check);
        }

        private void check() {
            if (!connection.isOpen() || !confirmed || (pinged && !heard)) {
                connection.close();
                return;
            }
            pinged = true;
            heard = false;
            handler.ping(connection);
            watch();
        }
    }
}
