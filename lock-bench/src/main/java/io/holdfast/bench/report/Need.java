package io.holdfast.bench.report;

import io.holdfast.bench.results.Setting;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a reader may want of a lock, as the faults that it must stand and the workloads on which it should be fast. A need
 * has every fault of its kind, whoever fails it, except those that only repeat another with a changed setting.
 */
enum Need {
    CHEAPEST(
            "Cheapest that is good enough",
            "One server, work much shorter than the lease, and a rare second holder only wastes work.",
            everydayAnd(),
            "single",
            List.of("alone", "many-names")),
    LOST_DATA(
            "Survives lost data",
            "One server restarts, is flushed, evicts keys, or is replaced behind its address, under a running or paused holder.",
            List.of(
                    "server-restart",
                    "snapshot-restart",
                    "double-restart",
                    "paused-restart",
                    "flush",
                    "eviction",
                    "address-moves"),
            "single",
            List.of("many-names", "alone")),
    FAILOVER(
            "Survives a failover",
            "A master with replicas dies or is replaced, also while they lag, under a running or paused holder.",
            List.of(
                    "failover",
                    "failover-while-held",
                    "paused-failover",
                    "stale-replica-promoted",
                    "manual-failover",
                    "planned-failover",
                    "restart-before-failover",
                    "failover-no-replica",
                    "replica-down"),
            "master-replica",
            List.of("many-names", "alone")),
    LOST_MASTERS(
            "Survives lost masters",
            "Some of five independent Redis masters die, freeze, lose their data, or end a lease early.",
            List.of(
                    "minority-down",
                    "minority-frozen",
                    "majority-down",
                    "master-restarts-empty",
                    "master-restarts-stale",
                    "master-flushed",
                    "lease-ends-early"),
            "five-master",
            List.of("many-names", "alone")),
    HOT_NAME(
            "One hot name",
            "Many threads and processes want the same lock, and some of them die or freeze while they wait.",
            everydayAnd("dead-waiters", "frozen-waiter"),
            "single",
            List.of("hot-threads", "hot-clients"));

    private final String title;
    private final String meaning;

    @SuppressWarnings("ImmutableEnumChecker") // Unmodifiable.
    private final List<String> faults;

    @SuppressWarnings("ImmutableEnumChecker") // Unmodifiable.
    private final List<Setting> settings;

    Need(String title, String meaning, List<String> faults, String topology, List<String> workloads) {
        this.title = title;
        this.meaning = meaning;
        this.faults = faults;
        this.settings = workloads.stream()
                .map(workload -> Setting.plain(topology, workload))
                .toList();
    }

    private static List<String> everydayAnd(String... more) {
        return Stream.concat(
                        Stream.of("race", "holder-crash", "crash-while-acquiring", "late-release", "release-race"),
                        Stream.of(more))
                .toList();
    }

    String title() {
        return title;
    }

    String meaning() {
        return meaning;
    }

    List<String> faults() {
        return faults;
    }

    /** Some of its faults again, on a Redis that writes each change to disk. They do not count in the ranking. */
    List<String> faultsWithADisk() {
        return switch (this) {
            case LOST_DATA -> List.of("server-restart-fsync", "double-restart-fsync", "paused-restart-fsync");
            case FAILOVER -> List.of("stale-replica-promoted-fsync", "restart-before-failover-fsync");
            case LOST_MASTERS -> List.of("majority-down-fsync", "master-restarts-fsync");
            case CHEAPEST, HOT_NAME -> List.of();
        };
    }

    /** The workloads that stand for this need. The first one that a run has measured is used. */
    List<Setting> settings() {
        return settings;
    }
}
