package io.holdfast.bench.measure;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Ends the warm-up once the JIT compiler has gone quiet. A fixed time would either measure a large client half
 * compiled, or spend most of the run warming a small one.
 */
final class WarmUp implements Load.Enough {
    /** The optimising compiler takes up a method only after several thousand calls; it is also quiet before that. */
    private static final long MIN_OPERATIONS = 15_000;

    /** Compile time is booked when a compilation ends, so the window must outlast a long one. */
    private static final Duration WINDOW = Duration.ofMillis(1500);

    private static final long QUIET_MILLIS = WINDOW.toMillis() / 10;

    private final Duration limit;

    /** Under the default limit this outlasts a watchdog's first period, after which a client has new code to compile. */
    private final Duration least;

    private final LongSupplier compileMillis;
    private Duration windowStart = Duration.ZERO;
    private long compiledAtWindowStart;

    WarmUp(Duration limit, LongSupplier compileMillis) {
        this.limit = limit;
        this.least = limit.multipliedBy(2).dividedBy(5);
        this.compileMillis = compileMillis;
        this.compiledAtWindowStart = compileMillis.getAsLong();
    }

    /** The time that this JVM has spent compiling. */
    static long compileMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }

    @Override
    public boolean after(long operations, Duration elapsed) {
        long compiled = compileMillis.getAsLong();
        if (operations < MIN_OPERATIONS || compiled - compiledAtWindowStart > QUIET_MILLIS) {
            windowStart = elapsed;
            compiledAtWindowStart = compiled;
        }
        boolean quiet = elapsed.minus(windowStart).compareTo(WINDOW) >= 0;
        return elapsed.compareTo(limit) >= 0 || (quiet && elapsed.compareTo(least) >= 0);
    }
}
