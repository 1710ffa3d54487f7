package io.holdfast.chaos.scramble;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.internal.node.ReadBack;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.ServerInfo;
import io.holdfast.internal.protocol.KeyFormat;
import io.holdfast.testkit.RedisServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.resps.Tuple;

/** A real server on which each script is checked for what it did to a holder that it does not name. One thread runs them all. */
final class WatchedMaster implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 60_000;
    private static final int ROUNDING_MILLIS = 2;

    /** Which of a script's keys has the ends of the holders that share the lock. */
    private static final int SHARES = 4;

    private final RedisServer server = RedisServer.start();
    private final Jedis redis = connect();
    private final ServerInfo info = ServerInfo.parse(redis.info());
    private final Set<String> loaded = new HashSet<>();
    private final Queue<String> trespasses = new ConcurrentLinkedQueue<>();

    /** A holder's mode, whether it is a Redlock offer with no token yet, and the server's time at which it ends. */
    private record Holder(String mode, boolean tokenless, long endsAt) {
        /** Restates the protocol's table: a writer admits nobody, and others only their own mode and readers below. */
        boolean admits(Holder other) {
            Set<String> modes = new HashSet<>(List.of(mode, other.mode));
            return !modes.contains("x") && (modes.size() == 1 || modes.contains("is"));
        }
    }

    private record Look(Response<Map<byte[], byte[]>> fields, Response<Long> expiry, Response<List<Tuple>> shares) {
        static Look at(List<byte[]> keys, Pipeline pipeline) {
            return new Look(
                    pipeline.hgetAll(keys.get(0)),
                    pipeline.pexpireTime(keys.get(0)),
                    pipeline.zrangeWithScores(keys.get(SHARES), 0, -1));
        }

        /** A holder that shares the lock ends at its own score, or with the key if that goes first. */
        Map<String, Holder> holders() {
            Map<String, Long> ends = new HashMap<>();
            shares.get().forEach(share -> ends.put(share.getElement(), Math.abs((long) share.getScore())));
            Map<String, Holder> holders = new HashMap<>();
            fields.get()
                    .forEach((owner, value) -> holders.put(
                            text(owner),
                            new Holder(
                                    text(value).split(" ", 2)[0],
                                    text(value).matches("[a-z]+ 0 .*"),
                                    Math.min(expiry.get(), ends.getOrDefault(text(owner), Long.MAX_VALUE)))));
            return holders;
        }
    }

    Jedis connect() {
        return new Jedis("127.0.0.1", server.port(), TIMEOUT_MILLIS);
    }

    String address() {
        return "127.0.0.1:" + server.port();
    }

    boolean has(String key) {
        return server.callLong("EXISTS", key) == 1;
    }

    /** The keys of names and paths. Of the other keys, only a queue's entries are hashes. */
    List<String> heldLocks() {
        return ((List<?>) server.callBytes("KEYS", "*"))
                .stream()
                        .filter(key -> "hash".equals(server.call("TYPE", key)))
                        .map(WatchedMaster::text)
                        .filter(key -> !key.contains("}w:"))
                        .toList();
    }

    List<String> trespasses() {
        return List.copyOf(trespasses);
    }

    ScriptReply answer(ScriptCall call) {
        String text = run(call);
        if (call.readBack() == null) {
            return new ScriptReply(text, true);
        }
        byte[] stored =
                call.readBack().key() == null ? null : redis.get(call.readBack().key());
        return new ScriptReply(text, true, stored == null ? null : text(stored), info, null);
    }

    String run(ScriptCall call) {
        if (call.script().equals(Script.TIME)) {
            return String.join(" ", redis.time());
        }
        if (loaded.add(call.script().sha1())) {
            redis.scriptLoad(call.script().source());
        }
        byte[] sha = call.script().sha1().getBytes(UTF_8);
        List<byte[]> args = new ArrayList<>(call.args());
        if (call.readBack() != null && call.readBack().check() == ReadBack.Check.SAME_RUN) {
            args.add((info.runId() + " " + info.uptimeSeconds()).getBytes(UTF_8));
        }
        if (call.keys().size() <= SHARES) {
            return text(redis.evalsha(sha, call.keys(), args));
        }

        try (Pipeline pipeline = redis.pipelined()) {
            Look before = Look.at(call.keys(), pipeline);
            Response<Object> reply = pipeline.evalsha(sha, call.keys(), args);
            Look after = Look.at(call.keys(), pipeline);
            Response<List<String>> time = pipeline.time();
            pipeline.sync();
            compare(
                    call,
                    before,
                    after,
                    Long.parseLong(time.get().get(0)) * 1000
                            + Long.parseLong(time.get().get(1)) / 1000);
            return text(reply.get());
        }
    }

    @Override
    public void close() {
        redis.close();
        server.close();
    }

    /** @param now the server's time after the second look */
    private void compare(ScriptCall call, Look before, Look after, long now) {
        List<String> arguments = call.args().stream().map(WatchedMaster::text).toList();
        Map<String, Holder> left = after.holders();
        List<Holder> live =
                left.values().stream().filter(holder -> holder.endsAt() > now).toList();
        boolean conflict = IntStream.range(0, live.size())
                .anyMatch(index -> !live.subList(0, index).stream().allMatch(live.get(index)::admits));
        List<Integer> permits = live.stream()
                .map(holder -> KeyFormat.permits(holder.mode()))
                .filter(count -> count > 0)
                .toList();
        if (conflict
                || permits.stream().anyMatch(count -> permits.size() > count)
                || after.expiry().get() == -1) {
            trespasses.add(arguments + " left " + left);
        }
        before.holders().forEach((owner, was) -> {
            // Nobody holds the lock by such an offer, and the holder of a majority replaces it when it takes this
            // master.
            boolean replaceable = was.tokenless() && arguments.get(0).equals("extend");
            if (replaceable || was.endsAt() <= now + ROUNDING_MILLIS) {
                return;
            }
            Holder is = left.get(owner);
            if (is != null && is.endsAt() < was.endsAt() - ROUNDING_MILLIS) {
                trespasses.add(arguments + " shortened the lease of " + owner);
            } else if (!arguments.contains(owner) && (is == null || is.endsAt() > was.endsAt() + ROUNDING_MILLIS)) {
                trespasses.add(arguments + (is == null ? " removed" : " extended") + " the lock of " + owner);
            }
        });
    }

    private static String text(Object bytes) {
        return new String((byte[]) bytes, UTF_8);
    }
}
