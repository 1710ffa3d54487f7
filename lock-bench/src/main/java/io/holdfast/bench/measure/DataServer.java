package io.holdfast.bench.measure;

import io.holdfast.testkit.RedisServer;
import java.io.IOException;
import java.util.Map;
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

    /** One that the rig has started, and may therefore slow down with MONITOR. */
    record Started(RedisServer server) implements DataServer {
        @Override
        public Map<String, String> info(String section) {
            return server.info(section);
        }

        @Override
        public Counting countCommands() throws IOException {
            return new CommandMonitor(server);
        }
    }
}
