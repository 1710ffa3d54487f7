package io.holdfast.bench.measure;

import io.holdfast.bench.results.Variation;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.Map;

/** A cell, and how long it is run. */
public record Job(Cell cell, Effort effort) {
    /** Starting servers and clients, counting commands, and ending it all; as measured on 2 cores. */
    private static final Duration OVERHEAD = Duration.ofMillis(1200);

    private static final Duration REPLICATION_OVERHEAD = Duration.ofSeconds(3);
    private static final Duration OVERHEAD_PER_NAME = Duration.ofNanos(250_000);

    /** Maps a lock to the one whose warmed JVM it shares, since nearly all the code that it runs is that one's client. */
    private static final Map<String, String> SHARED_JVMS = Map.of(
            "jedis-fair", "jedis",
            "lettuce-fair", "lettuce",
            "redisson-fair", "redisson",
            "redisson-fenced", "redisson",
            "spring-spin", "spring",
            "spring-default", "spring",
            "shedlock", "spring",
            "shedlock-safe", "spring",
            "v4-pipelined", "v4");

    /** Its servers are JVMs too, so each set of them needs a whole warm-up along with its clients. */
    private static final String ZOOKEEPER = "zookeeper";

    /** Names the JVM in which it runs. */
    String jvm() {
        String id = cell.candidate().id();
        return id.equals(ZOOKEEPER) && cell.layout() != Layout.SINGLE
                ? id + " on " + cell.layout().id()
                : SHARED_JVMS.getOrDefault(id, id);
    }

    /** How long this fork, counted from zero, takes if its warm-up runs to the limit. */
    Duration estimate(int fork) {
        Variation variation = cell.variation();
        return ForkRequest.toMeasure(cell, effort, fork)
                .longestLoad()
                .plus(OVERHEAD)
                .plus(cell.layout() == Layout.SINGLE ? Duration.ZERO : REPLICATION_OVERHEAD)
                .plus(OVERHEAD_PER_NAME.multipliedBy((long) variation.held() + variation.awaited()));
    }
}
