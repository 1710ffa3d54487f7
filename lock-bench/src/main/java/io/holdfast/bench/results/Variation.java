package io.holdfast.bench.results;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a cell departs from its workload's definition. A zero or a null changes nothing.
 *
 * @param threads in all
 * @param workMicros the time spent computing inside a hot lock
 * @param held how many other names the first client holds meanwhile
 * @param awaited for how many names the first client waits meanwhile, which another client holds
 * @param frozen how many of the five masters do not answer
 * @param orders the traffic of {@code orders}
 * @param timeoutMicros how long a caller of {@code orders} or {@code fresh-names} may wait
 */
public record Variation(
        int threads,
        int clients,
        long workMicros,
        int held,
        int awaited,
        int frozen,
        @Nullable Orders orders,
        @Nullable Long timeoutMicros) {
    public static final Variation NONE = new Variation(0, 0, 0, 0, 0, 0);
    public static final Duration USUAL_TIMEOUT = Duration.ofSeconds(1);

    /** With the usual traffic and timeout. */
    public Variation(int threads, int clients, long workMicros, int held, int awaited, int frozen) {
        this(threads, clients, workMicros, held, awaited, frozen, null, null);
    }

    /** The usual traffic is no variation, so that a cell has one setting whether or not its defaults were typed. */
    public Variation with(Orders traffic) {
        Orders unusual = traffic.equals(Orders.USUAL) ? null : traffic;
        return new Variation(threads, clients, workMicros, held, awaited, frozen, unusual, timeoutMicros);
    }

    public Variation withTimeout(Duration timeout) {
        Long unusual = timeout.equals(USUAL_TIMEOUT) ? null : Long.valueOf(timeout.toNanos() / 1000);
        return new Variation(threads, clients, workMicros, held, awaited, frozen, orders, unusual);
    }

    public Orders ordersOrUsual() {
        return orders == null ? Orders.USUAL : orders;
    }

    public Duration timeoutOrUsual() {
        return timeoutMicros == null ? USUAL_TIMEOUT : Duration.ofNanos(timeoutMicros * 1000);
    }

    /** A few words on each part that differs from the workload's definition. */
    public List<String> describe() {
        List<String> words = new ArrayList<>();
        add(words, "threads", threads);
        add(words, "clients", clients);
        add(words, "work us", workMicros);
        add(words, "held", held);
        add(words, "awaited", awaited);
        add(words, "frozen", frozen);
        words.addAll(ordersOrUsual().describe());
        add(words, "timeout us", timeoutMicros == null ? 0 : timeoutMicros);
        return words;
    }

    private static void add(List<String> words, String what, long value) {
        if (value != 0) {
            words.add(what + " " + value);
        }
    }
}
