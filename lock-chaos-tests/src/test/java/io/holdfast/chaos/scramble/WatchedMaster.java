package io.holdfast.chaos.scramble;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.internal.node.ScriptCall;
import io.holdfast.testkit.RedisServer;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** A real server on which each script is checked for what it did to a holder that it does not name. One thread runs them all. */
final class WatchedMaster implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 60_000;

    private final RedisServer server = RedisServer.start();
    private final Jedis redis = connect();
    private final Set<String> loaded = new HashSet<>();
    private final Queue<String> trespasses = new ConcurrentLinkedQueue<>();

    private record Look(Response<Set<byte[]>> fields, Response<Long> ttl) {
        static Look at(byte[] lock, Pipeline pipeline) {
            return new Look(pipeline.hkeys(lock), pipeline.pttl(lock));
        }

        List<String> owners() {
            return fields.get().stream().map(WatchedMaster::text).toList();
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

    List<String> trespasses() {
        return List.copyOf(trespasses);
    }

    String run(ScriptCall call) {
        if (loaded.add(call.script().sha1())) {
            redis.scriptLoad(call.script().source());
        }
        byte[] sha = call.script().sha1().getBytes(UTF_8);
        if (call.keys().size() < 2) {
            return text(redis.evalsha(sha, call.keys(), call.args()));
        }
        long start = System.nanoTime();
        try (Pipeline pipeline = redis.pipelined()) {
            Look before = Look.at(call.keys().get(0), pipeline);
            Response<Object> reply = pipeline.evalsha(sha, call.keys(), call.args());
            Look after = Look.at(call.keys().get(0), pipeline);
            pipeline.sync();
            compare(call, before, after, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) + 2);
            return text(reply.get());
        }
    }

    @Override
    public void close() {
        redis.close();
        server.close();
    }

    /** @param passedMillis at least the time between the two looks */
    private void compare(ScriptCall call, Look before, Look after, long passedMillis) {
        List<String> arguments = call.args().stream().map(WatchedMaster::text).toList();
        long left = before.ttl().get();
        if (after.owners().size() > 1 || after.ttl().get() == -1) {
            trespasses.add(arguments + " left " + after.owners() + " with a TTL of "
                    + after.ttl().get());
        }
        if (left <= passedMillis) {
            return;
        }
        for (String owner : before.owners()) {
            boolean stays = after.owners().contains(owner);
            long gained = after.ttl().get() - left;
            if (stays && gained < -passedMillis) {
                trespasses.add(arguments + " shortened the lease of " + owner);
            } else if (!arguments.contains(owner) && (!stays || gained > 0)) {
                trespasses.add(arguments + (stays ? " extended" : " removed") + " the lock of " + owner);
            }
        }
    }

    private static String text(Object bytes) {
        return new String((byte[]) bytes, UTF_8);
    }
}
