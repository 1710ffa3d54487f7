package io.holdfast.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.Sockets;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A minimal RESP2 client, so that looking at a server depends on none of the clients under test. Not thread-safe.
 */
final class RespConnection implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;
    private final OutputStream out;

    RespConnection(int port, @Nullable ServerTls tls) throws IOException {
        socket = Sockets.connect(port);
        socket.setSoTimeout((int) Poll.PATIENCE.toMillis());
        // Only the socket beneath is ever closed: closing TLS would wait for a frozen server.
        Socket stream = tls == null ? socket : tls.over(socket);
        in = new BufferedInputStream(stream.getInputStream());
        out = stream.getOutputStream();
    }

    /** Bulk replies come back as bytes. */
    @Nullable
    Object call(Object... command) throws IOException {
        send(command);
        Object reply = read();
        if (reply instanceof RedisErrorException error) {
            throw error;
        }
        return reply;
    }

    void send(Object... command) throws IOException {
        out.write(encode(command));
    }

    static byte[] encode(Object... command) {
        if (command.length == 0) {
            throw new IllegalArgumentException("The command is empty.");
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(("*" + command.length + "\r\n").getBytes(UTF_8));
        for (Object argument : command) {
            byte[] bytes =
                    argument instanceof byte[] raw ? raw : argument.toString().getBytes(UTF_8);
            out.writeBytes(("$" + bytes.length + "\r\n").getBytes(UTF_8));
            out.writeBytes(bytes);
            out.writeBytes("\r\n".getBytes(UTF_8));
        }
        return out.toByteArray();
    }

    /** An error is returned, not thrown, so that one inside an array does not leave the rest unread. */
    @Nullable
    Object read() throws IOException {
        String line = readLine();
        String rest = line.substring(1);
        return switch (line.charAt(0)) {
            case '+' -> rest;
            case '-' -> new RedisErrorException(rest);
            case ':' -> Long.valueOf(rest);
            case '$' -> readBulk(Integer.parseInt(rest));
            case '*' -> readArray(Integer.parseInt(rest));
            default -> throw new IOException("Not a RESP2 reply: " + line);
        };
    }

    /** The reply with every bulk string read as UTF-8. */
    static @Nullable Object decode(@Nullable Object reply) {
        if (reply instanceof List<?> items) {
            List<@Nullable Object> decoded = new ArrayList<>();
            items.forEach(item -> decoded.add(decode(item)));
            return decoded;
        }
        return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : reply;
    }

    @Override
    public void close() {
        Sockets.close(socket);
    }

    private byte @Nullable [] readBulk(int length) throws IOException {
        if (length < 0) {
            return null;
        }
        byte[] bytes = in.readNBytes(length);
        readLine();
        return bytes;
    }

    private @Nullable List<@Nullable Object> readArray(int length) throws IOException {
        if (length < 0) {
            return null;
        }
        List<@Nullable Object> items = new ArrayList<>();
        for (int i = 0; i < length; i++) {
            items.add(read());
        }
        return items;
    }

    private String readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("The server closed the connection.");
            }
            if (next != '\r') {
                line.write(next);
            }
        }
        return line.toString(UTF_8);
    }
}
