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

    /** Maps a variant of a library's lock to its usual form, whose warmed JVM it shares. */
    private static final Map<String, String> USUAL_FORMS = Map.of(
            "jedis-fair",
            "jedis",
            "lettuce-fair",
            "lettuce",
            "redisson-fair",
            "redisson",
            "redisson-fenced",
            "redisson",
            "spring-spin",
            "spring",
            "spring-default",
            "spring",
            "shedlock-safe",
            "shedlock");

    /** Names the JVM in which it runs. */
    String jvm() {
        return USUAL_FORMS.getOrDefault(cell.candidate().id(), cell.candidate().id());
    }

    /** How long one fork takes if its warm-up runs to the limit. */
    Duration estimate() {
        Variation variation = cell.variation();
        return ForkRequest.toMeasure(cell, effort)
                .longestLoad()
                .plus(OVERHEAD)
                .plus(cell.layout() == Layout.SINGLE ? Duration.ZERO : REPLICATION_OVERHEAD)
                .plus(OVERHEAD_PER_NAME.multipliedBy((long) variation.held() + variation.awaited()));
    }
}
