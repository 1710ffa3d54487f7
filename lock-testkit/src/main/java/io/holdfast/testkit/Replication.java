package io.holdfast.testkit;

import io.holdfast.testkit.internal.Poll;
import java.util.List;
import java.util.Objects;

/** Masters with replicas that can take over from them. {@link Deployment} documents the methods. */
sealed interface Replication extends AutoCloseable permits ReplicaSet, Cluster {
    List<RedisServer> masters();

    List<RedisServer> replicasOf(RedisServer master);

    void hold(RedisServer replica);

    void resume(RedisServer replica);

    RedisServer awaitPromotion(RedisServer former);

    RedisServer failOver(RedisServer former);

    void awaitHealthy();

    @Override
    void close();

    /** "Online" is not enough: a master holds its stream back until the replica's first acknowledgement. */
    static void awaitInStep(RedisServer replica, RedisServer master) {
        Poll.until(
                () -> replica + " to link up with its master:\n" + replica.log(),
                () -> "up".equals(replica.info("replication").get("master_link_status")));
        // A WAIT that has to wait puts a request for acknowledgements into the stream, and leaves no key.
        master.call("WAIT", Short.MAX_VALUE, 1);
        long written = offset(master, "master_repl_offset");
        Poll.until(() -> replica + " to catch up with its master:\n" + replica.log(), () -> {
            replica.acknowledge();
            return offset(replica, "slave_repl_offset") >= written;
        });
    }

    static boolean follows(RedisServer replica, int port) {
        return Integer.toString(port).equals(replica.info("replication").get("master_port"));
    }

    private static long offset(RedisServer server, String field) {
        return Long.parseLong(Objects.requireNonNull(server.info("replication").get(field), field));
    }
}
