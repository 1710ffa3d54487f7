package io.holdfast.bench.measure;

import java.util.Arrays;

/** Who asks for which lock. The thread counts are on {@link LockBenchmark}'s methods, where JMH reads them. */
public enum Workload {
    ALONE("alone", "alone", 1, "one thread"),
    MANY_NAMES("many-names", "manyNames", 1, "32 threads of one client, a name each"),
    HOT_CLIENTS("hot-clients", "hotClients", 8, "8 clients of one thread on one name, with 50 µs of work inside"),
    HOT_THREADS("hot-threads", "hotThreads", 4, "4 clients of 8 threads on one name, with 50 µs of work inside");

    private final String id;
    private final String method;
    private final int clients;
    private final String description;

    Workload(String id, String method, int clients, String description) {
        this.id = id;
        this.method = method;
        this.clients = clients;
        this.description = description;
    }

    public String id() {
        return id;
    }

    public String description() {
        return description;
    }

    /** The name by which JMH knows this workload. */
    String benchmark() {
        return LockBenchmark.class.getName() + "." + method;
    }

    int clients() {
        return clients;
    }

    boolean contended() {
        return clients > 1;
    }

    static Workload ofBenchmark(String benchmark) {
        return Arrays.stream(values())
                .filter(workload -> workload.benchmark().equals(benchmark))
                .findFirst()
                .orElseThrow();
    }
}
