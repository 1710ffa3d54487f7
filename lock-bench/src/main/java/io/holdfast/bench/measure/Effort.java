package io.holdfast.bench.measure;

import io.holdfast.bench.results.Variation;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How long a cell is run.
 *
 * @param warmUpLimit for a new JVM, before its first cell; it ends sooner if the JIT compiler goes quiet
 * @param measurement the timed part of each fork, which is split into {@link #ITERATIONS}
 * @param rates the arrivals per second of each open-loop run that follows, for half as long
 * @param p99 the wait that the highest rate must keep, in a workload with a timeout
 * @param searches how many of the forks search for that rate, counted from the last
 */
public record Effort(
        Duration warmUpLimit, Duration measurement, int forks, List<Integer> rates, Duration p99, int searches) {
    public static final Duration USUAL_P99 = Duration.ofMillis(50);
    public static final int ITERATIONS = 6;
    public static final Effort QUICK = new Effort(Duration.ofSeconds(24), Duration.ofSeconds(2));
    public static final Effort FULL = new Effort(Duration.ofSeconds(40), Duration.ofSeconds(3));

    private static final int FEW_WAITERS = 1000;
    private static final int CELL_WARM_UP_DIVISOR = 8;

    /** Holdfast and Redisson renew a held name once in this time. A shorter measurement could miss all of that work. */
    private static final Duration RENEWAL_PERIOD = Duration.ofSeconds(10);

    /**
     * Holdfast and Redisson ask for an awaited name at least once in this time. Waiters that started together ask
     * together, so a shorter measurement could miss them all.
     */
    private static final Duration LEASE = Duration.ofSeconds(30);

    /** The stock workloads make few operations, and one count a second. */
    private static final Duration FIVE_COUNTS = Duration.ofSeconds(5);

    /** A thousand callers at the usual rate, so that ten of them lie beyond the p99. */
    private static final Duration THOUSAND_ORDERS = Duration.ofSeconds(5);

    /** One fork, with nothing after its timing. */
    public Effort(Duration warmUpLimit, Duration measurement) {
        this(warmUpLimit, measurement, 1, List.of(), USUAL_P99, 0);
    }

    boolean searchesIn(int fork) {
        return fork >= forks - searches;
    }

    /** For a usual cell in a warm JVM. It ends sooner if the iterations are steady. */
    public Duration cellWarmUpLimit() {
        return warmUpLimit.dividedBy(CELL_WARM_UP_DIVISOR);
    }

    /** The first cell of another kind of lock or topology gets longer, since the JVM may not have run its code yet. */
    Duration warmUpLimitOf(Cell cell) {
        boolean first = switch (cell.workload()) {
            case FRESH_NAMES, READ_MOSTLY, HIERARCHY -> true;
            case MANY_NAMES -> cell.layout() != Layout.SINGLE;
            default -> false;
        };
        return first ? warmUpLimit.dividedBy(2) : cellWarmUpLimit();
    }

    /** With a longer measurement, if the cell needs one. A cell with a set rate is run at no others. */
    public Effort suitedTo(Cell cell) {
        Duration needed = cell.workload().hasCounts() ? FIVE_COUNTS : Duration.ZERO;
        Variation variation = cell.variation();
        Duration renewals = variation.held() + variation.awaited() > 0 ? RENEWAL_PERIOD : needed;
        Duration least = variation.awaited() > FEW_WAITERS ? LEASE : renewals;
        boolean setRate = cell.setting().hasSetRate();
        Duration longest = Collections.max(List.of(measurement, least, setRate ? THOUSAND_ORDERS : Duration.ZERO));
        return withTimes(warmUpLimit, longest).withRates(setRate ? List.of() : rates);
    }

    public Effort withTimes(Duration warmUp, Duration timed) {
        return new Effort(warmUp, timed, forks, rates, p99, searches);
    }

    public Effort withSearches(int count, Duration keptP99) {
        return new Effort(warmUpLimit, measurement, forks, rates, keptP99, count);
    }

    public Effort withForks(int count) {
        return new Effort(warmUpLimit, measurement, count, rates, p99, searches);
    }

    public Effort withRates(List<Integer> perSecond) {
        return new Effort(warmUpLimit, measurement, forks, perSecond, p99, searches);
    }
}
