package io.holdfast.bench.measure;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;

/** The commands that all data servers received from clients during a number of operations. */
record CommandCount(long operations, Map<String, Long> commands) {
    /** Enough that the threads' first and last operations, which meet less contention, weigh little. */
    private static final long OPERATIONS_PER_THREAD = 100;

    private static final Duration LIMIT = Duration.ofMillis(500);

    /** Some commands are sent without waiting for them, such as a release to the last of five masters. */
    private static final long STRAGGLER_MILLIS = 50;

    /** Runs the load again for a short while, since MONITOR slows a server too much to be on while timing. */
    static CommandCount of(Cell cell, Load load, List<DataServer> servers)
            throws IOException, InterruptedException, ExecutionException {
        List<DataServer.Counting> monitors = new ArrayList<>();
        try {
            for (DataServer server : servers) {
                monitors.add(server.countCommands());
            }
            long operations = runBriefly(cell, load);
            Thread.sleep(STRAGGLER_MILLIS);
            Map<String, Long> commands = new TreeMap<>();
            for (DataServer.Counting monitor : monitors) {
                monitor.finish().forEach((command, count) -> commands.merge(command, count, Long::sum));
            }
            return new CommandCount(operations, commands);
        } finally {
            for (DataServer.Counting monitor : monitors) {
                monitor.close();
            }
        }
    }

    private static long runBriefly(Cell cell, Load load) throws InterruptedException, ExecutionException {
        if (cell.setting().hasSetRate()) {
            int perSecond = cell.variation().ordersOrUsual().perSecond();
            return OpenLoop.run(load, perSecond, LIMIT).latencies().getTotalCount();
        }
        return load.runUntil((done, elapsed) ->
                done >= OPERATIONS_PER_THREAD * load.threads() || (done > 0 && elapsed.compareTo(LIMIT) >= 0));
    }
}
