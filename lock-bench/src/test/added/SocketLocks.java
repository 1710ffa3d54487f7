package team;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.candidates.UnavailableException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/** SET NX and a compare-and-delete script on a bare socket, so that the jars of the tests need no library. */
final class SocketLocks implements CandidateClient {
    private static final String DELETE_IF_OWNER =
            "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

    private final String prefix;
    private final String leaseMillis;
    private final boolean expires;
    private final Socket socket;
    private final BufferedReader replies;

    SocketLocks(Settings settings, String prefix, boolean expires) {
        this.prefix = prefix;
        this.expires = expires;
        leaseMillis = Long.toString(settings.leaseOr(Duration.ofSeconds(30)).toMillis());
        URI server = URI.create(settings.uris().get(0));
        try {
            socket = new Socket(server.getHost(), server.getPort());
            replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        } catch (IOException e) {
            throw new UnavailableException(e);
        }
        if (settings.login().user() != null) {
            call("AUTH", settings.login().user(), settings.login().password());
        }
    }

    @Override
    public CandidateLock lock(String name) {
        String key = prefix + name;
        return wait -> {
            String owner = UUID.randomUUID().toString();
            long end = System.nanoTime() + wait.toNanos();
            while (!take(key, owner)) {
                if (System.nanoTime() - end >= 0) {
                    return Optional.empty();
                }
                Thread.sleep(10);
            }
            return Optional.of(() -> call("EVAL", DELETE_IF_OWNER, "1", key, owner).equals(":1")
                    ? Hold.Release.DONE
                    : Hold.Release.LOSS_REPORTED);
        };
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UnavailableException(e);
        }
    }

    private boolean take(String key, String owner) {
        return "+OK".equals(expires ? call("SET", key, owner, "NX", "PX", leaseMillis) : call("SET", key, owner, "NX"));
    }

    /** Only for commands whose reply is one line. */
    private synchronized String call(String... words) {
        StringBuilder request = new StringBuilder("*" + words.length + "\r\n");
        for (String word : words) {
            request.append("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n");
        }
        try {
            socket.getOutputStream().write(request.toString().getBytes(UTF_8));
            return replies.readLine();
        } catch (IOException e) {
            throw new UnavailableException(e);
        }
    }
}
