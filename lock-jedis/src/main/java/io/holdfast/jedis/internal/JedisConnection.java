package io.holdfast.jedis.internal;

import io.holdfast.internal.transport.connection.Command;
import io.holdfast.internal.transport.connection.ErrorReplyException;
import io.holdfast.internal.transport.connection.Reply;
import io.holdfast.internal.transport.connection.ServerConnection;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.IOUtils;

/** One Jedis connection that belongs to no pool. Its I/O happens on the thread that calls it. */
public final class JedisConnection implements ServerConnection {

    /** Makes the connection. */
    public interface Opener {
        /** Gives {@code onClose} a way to abort the connection, as early as there is one. */
        Connection open(Consumer<Closeable> onClose) throws IOException;
    }

    private final Opener opener;
    private final CommandView view = new CommandView();
    private @Nullable Closeable socket;
    private volatile @Nullable Connection connection;
    private volatile boolean closed;

    public JedisConnection(Opener opener) {
        this.opener = opener;
    }

    @Override
    public void open(Purpose purpose) throws IOException {
        connection = opener.open(this::adopt);
    }

    @Override
    public boolean isOpen() {
        return !closed;
    }

    @Override
    public boolean blocks() {
        return true;
    }

    @Override
    public void send(List<Command> commands, Replies replies) {
        try {
            write(commands);
            for (int left = commands.size(); left > 0; left--) {
                replies.reply(read());
            }
        } catch (RuntimeException broken) {
            close();
            replies.broken(broken);
        }
    }

    @Override
    public void listen(String channel, Listener listener) throws ErrorReplyException {
        write(List.of(Command.of("SUBSCRIBE", channel)));
        String error = read().error();
        if (error != null) {
            throw new ErrorReplyException(error);
        }
        listener.subscribed(channel);
        while (!closed) {
            listener.dispatch(read());
        }
    }

    @Override
    public void addChannel(String channel, boolean sharded) {
        writeOrClose(Command.of(sharded ? "SSUBSCRIBE" : "SUBSCRIBE", channel));
    }

    /** Excludes {@link #close()}, so that Jedis never finds the socket closed and blocks to open another. */
    @Override
    public synchronized void ping() {
        writeOrClose(Command.of("PING"));
    }

    @Override
    public synchronized void close() {
        closed = true;
        IOUtils.closeQuietly(socket);
    }

    private synchronized void adopt(Closeable opening) {
        socket = opening;
        if (closed) {
            close();
        }
    }

    private void writeOrClose(Command command) {
        try {
            write(List.of(command));
        } catch (RuntimeException broken) {
            close();
        }
    }

    private void write(List<Command> commands) {
        for (Command command : commands) {
            live().sendCommand(view.of(command));
        }
        // Reading no replies is the only public way to flush.
        live().getMany(0);
    }

    /**
     * Given a command after its socket was closed, Jedis silently opens another, with no login and on database 0. The
     * end of that command is still in its buffer then, so a check before each write and flush keeps it from running.
     */
    private Connection live() {
        Connection current = connection;
        if (closed || current == null) {
            throw new JedisConnectionException("The connection is closed.");
        }
        return current;
    }

    /** The server's IP address, once a socket of our own has connected to it. */
    public synchronized @Nullable InetAddress peer() {
        return socket instanceof Socket own ? own.getInetAddress() : null;
    }

    /** Blocks for the next reply or message. */
    public Reply read() {
        try {
            return Reply.of(valueOf(live().getUnflushedObject()));
        } catch (JedisDataException error) {
            return Reply.ofError(String.valueOf(error.getMessage()));
        }
    }

    /** Under RESP3, Jedis gives a map as a list of entries. */
    private static @Nullable Object valueOf(@Nullable Object reply) {
        if (!(reply instanceof List<?> elements)) {
            return reply;
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (Object element : elements) {
            if (element instanceof Map.Entry<?, ?> pair) {
                values.add(valueOf(pair.getKey()));
                values.add(valueOf(pair.getValue()));
            } else {
                values.add(valueOf(element));
            }
        }
        return values;
    }
}
