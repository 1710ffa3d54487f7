package io.holdfast.bench.measure;

import io.holdfast.testkit.RedisServer;
import java.io.IOException;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;

/** A Redis server, as far as the cost of a cell is read from it. */
interface DataServer {

    /** A count that is under way. */
    interface Counting extends AutoCloseable {
        /** How often each command came, by its lower-case name. */
        Map<String, Long> finish() throws InterruptedException, ExecutionException;

        @Override
        default void close() throws IOException {}
    }

    Map<String, String> info(String section);

    Counting countCommands() throws IOException;

    /** How many published messages it has sent on to other nodes; empty outside a cluster. */
    default OptionalLong busMessages() {
        return OptionalLong.empty();
    }

    /** One that the rig has started, and may therefore slow down with MONITOR. */
    record Started(RedisServer server) implements DataServer {
        @Override
        public Map<String, String> info(String section) {
            return server.info(section);
        }

        @Override
        public OptionalLong busMessages() {
            if (!"1".equals(info("cluster").get("cluster_enabled"))) {
                return OptionalLong.empty();
            }
            return OptionalLong.of(String.valueOf(server.call("CLUSTER", "INFO"))
                    .lines()
                    .filter(line -> line.matches("cluster_stats_messages_publish(shard)?_sent:\\d+"))
                    .mapToLong(line -> Long.parseLong(line.substring(line.indexOf(':') + 1)))
                    .sum());
        }

        @Override
        public Counting countCommands() throws IOException {
            return new CommandMonitor(server);
        }
    }
}
