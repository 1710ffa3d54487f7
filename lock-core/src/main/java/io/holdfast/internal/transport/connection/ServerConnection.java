package io.holdfast.internal.transport.connection;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One socket to one server. It never reconnects and never sends a command twice, because WAIT confirms only the writes
 * of its own socket. It has no timeouts: a caller that has waited long enough closes it. One thread uses it at a time,
 * but any may close it.
 */
public interface ServerConnection {

    /** What the socket is opened for. */
    enum Purpose {
        COMMANDS,
        MESSAGES
    }

    /**
     * Connects, and blocks until that is done or the connection is closed.
     *
     * @throws ErrorReplyException if the client logged in by itself and the server said no
     */
    void open(Purpose purpose) throws IOException;

    /** False once the connection is known to be closed or broken. */
    boolean isOpen();

    /** Whether {@link #send} does the I/O on the calling thread, and so returns only after the last reply. */
    boolean blocks();

    /** Writes the commands with one flush. Never throws. */
    void send(List<Command> commands, Replies replies);

    /**
     * Subscribes, and blocks until the connection breaks or is closed.
     *
     * @throws ErrorReplyException if the server answers the subscription with an error
     */
    void listen(String channel, Listener listener) throws IOException;

    /** Sends PING once {@link #listen} has subscribed. Any thread may call it. Never throws or blocks. */
    void ping();

    /**
     * Subscribes to one more channel or shard channel, once {@link #listen} has subscribed. It never throws, but may
     * block until the connection is closed. So all calls come from one worker, and the connection is never pinged.
     */
    void addChannel(String channel, boolean sharded);

    /** Drops the socket at once, and so breaks what waits on it. Never throws or blocks; harmless the second time. */
    void close();

    /** Takes the outcome of one {@link #send}. */
    interface Replies {

        /** The reply to the next command. */
        void reply(Reply reply);

        /** The remaining replies will not come. May be called more than once, and after the last reply. */
        void broken(Throwable cause);
    }

    /** Takes what arrives on a subscribed connection. */
    interface Listener {

        void subscribed(String channel);

        void message(String channel, String text);

        /** The server has answered something else, such as a ping, if only with an error. */
        void answered(@Nullable String error);

        /** Passes a raw reply to one of the methods above, for clients that do not tell them apart. */
        default void dispatch(Reply reply) {
            List<String> event = reply.items().stream()
                    .map(item -> String.valueOf(item.text()))
                    .toList();
            switch (event.size() == 3 ? event.get(0) : "") {
                case "message", "smessage" -> message(event.get(1), event.get(2));
                case "subscribe", "ssubscribe" -> subscribed(event.get(1));
                default -> answered(reply.error());
            }
        }
    }
}
