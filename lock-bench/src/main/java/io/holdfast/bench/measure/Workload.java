package io.holdfast.bench.measure;

import io.holdfast.bench.results.Orders;
import io.holdfast.bench.results.Variation;
import io.holdfast.candidates.LockKind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Who asks for which lock. {@link LockBenchmark}'s methods repeat the thread counts, for plain JMH. */
public enum Workload {
    ALONE("alone", 1, 1, "one thread"),
    MANY_NAMES("many-names", 1, 32, "32 threads of one client, a name each"),
    HOT_CLIENTS("hot-clients", 8, 8, "8 clients of one thread on one name, with 50 µs of work inside"),
    HOT_THREADS("hot-threads", 4, 32, "4 clients of 8 threads on one name, with 50 µs of work inside"),
    ORDERS(
            Orders.WORKLOAD,
            4,
            256,
            "callers who arrive at random over 4 clients, and each hold one of many names, a few of which are hot"),
    FRESH_NAMES("fresh-names", 1, 32, "32 threads of one client, each time on a name that was never used before"),
    REENTRY("reentry", 1, 1, "one thread, on a lock that it already holds"),
    READ_MOSTLY(
            "read-mostly",
            4,
            32,
            "4 clients of 8 threads on one read-write lock, 90% reads, with 1 ms of waiting inside"),
    HIERARCHY(
            "hierarchy",
            4,
            32,
            "4 clients of 8 threads, each time on any of one product's 8 warehouses, with 5 ms of waiting inside;"
                    + " a fifth client locks the whole product once a second, to count it"),
    ONE_LOCK("one-lock", 4, 32, "the work of `hierarchy`, all under one lock for the product");

    private final String id;
    private final int clients;
    private final int threads;
    private final String description;

    Workload(String id, int clients, int threads, String description) {
        this.id = id;
        this.clients = clients;
        this.threads = threads;
        this.description = description;
    }

    /** Those that can be asked for. {@link #ONE_LOCK} comes with {@link #HIERARCHY}, as its baseline. */
    public static List<Workload> choices() {
        return Arrays.stream(values()).filter(workload -> workload != ONE_LOCK).toList();
    }

    public String id() {
        return id;
    }

    public String description() {
        return description;
    }

    /** The name by which JMH knows this workload, unless it is {@link #ORDERS}, which JMH cannot run. */
    String benchmark() {
        String method = Pattern.compile("-(.)")
                .matcher(id)
                .replaceAll(word -> word.group(1).toUpperCase(Locale.ROOT));
        return LockBenchmark.class.getName() + "." + method;
    }

    /** No client is left without a thread. */
    int clients(int threadCount, Variation variation) {
        return Math.min(threadCount, variation.clients() > 0 ? variation.clients() : clients);
    }

    int threads(Variation variation) {
        if (variation.threads() > 0) {
            return variation.threads();
        }
        return this == HOT_CLIENTS && variation.clients() > 0
                ? variation.clients()
                : Math.max(threads, variation.clients());
    }

    /** Whether every part of the variation applies to this workload. */
    boolean admits(Variation variation) {
        boolean lone = threads == 1;
        boolean hot = this == HOT_CLIENTS || this == HOT_THREADS;
        return (!lone || variation.threads() + variation.clients() == 0) && (hot || variation.workMicros() == 0);
    }

    public LockKind kind() {
        return switch (this) {
            case ALONE, MANY_NAMES, HOT_CLIENTS, HOT_THREADS, ORDERS, FRESH_NAMES, ONE_LOCK -> LockKind.PLAIN;
            case REENTRY -> LockKind.REENTRANT;
            case READ_MOSTLY -> LockKind.READ_WRITE;
            case HIERARCHY -> LockKind.HIERARCHY;
        };
    }

    /** Whether its timeouts are counted, and the highest rate that it can bear is searched for. */
    public boolean hasTimeout() {
        return this == ORDERS || this == FRESH_NAMES;
    }

    /** Whether the whole product is counted beside the operations. */
    public boolean hasCounts() {
        return this == HIERARCHY || this == ONE_LOCK;
    }

    static Workload byId(String id) {
        return Arrays.stream(values())
                .filter(workload -> workload.id.equals(id))
                .findFirst()
                .orElseThrow();
    }

    static Workload ofBenchmark(String benchmark) {
        return Arrays.stream(values())
                .filter(workload -> workload.benchmark().equals(benchmark))
                .findFirst()
                .orElseThrow();
    }
}
