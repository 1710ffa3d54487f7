package io.holdfast.bench.report;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.StoreInfo;
import io.holdfast.catalog.Libraries;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** What was compared: each store with its durability, and each lock with its version. */
final class SetUp {
    private final Map<Run, List<String>> candidates = new LinkedHashMap<>();

    SetUp(Results results) {
        Results.Benchmarks benchmarks = results.benchmarks();
        if (benchmarks != null) {
            List<String> timed =
                    benchmarks.cells().stream().map(BenchRow::candidate).toList();
            add(benchmarks.run(), timed);
            benchmarks.rerunsOrNone().forEach(rerun -> add(rerun, timed));
        }
        Results.Chaos chaos = results.chaos();
        if (chaos != null) {
            add(chaos.run(), chaos.cells().stream().map(ChaosRow::candidate).toList());
        }
    }

    private void add(Run run, List<String> ids) {
        candidates.computeIfAbsent(run, any -> new ArrayList<>()).addAll(ids);
    }

    Set<Run> runs() {
        return candidates.keySet();
    }

    Table stores() {
        Map<List<String>, Set<String>> users = new LinkedHashMap<>();
        for (Run run : runs()) {
            users.put(List.of(run.environment().redis(), redisDurability(run)), Set.of("all others"));
            for (StoreInfo store : run.storesOrNone()) {
                if (store.missing() == null) {
                    String name = (store.name() + " " + Objects.requireNonNullElse(store.version(), "")).strip();
                    users.computeIfAbsent(
                                    List.of(name, Objects.requireNonNullElse(store.durability(), "not recorded")),
                                    any -> new LinkedHashSet<>())
                            .addAll(store.candidates());
                }
            }
        }
        Table table = new Table(3, List.of("store", "durability", "locks"));
        users.forEach((store, locks) -> table.add(
                List.of(store.get(0), store.get(1), users.size() == 1 ? Numbers.NONE : String.join(", ", locks))));
        return table;
    }

    private static String redisDurability(Run run) {
        Environment on = run.environment();
        if (on.redisDurability() != null) {
            return on.redisDurability();
        }
        return Boolean.TRUE.equals(run.ownRedis()) ? "not known" : Environment.NO_DISK;
    }

    /** Each lock is named once, and those that are made of the same libraries share a row. */
    Table versions() {
        Map<String, Set<String>> versions = new LinkedHashMap<>();
        candidates.forEach((run, ids) -> ids.stream().distinct().forEach(id -> {
            String version = version(run, id);
            if (!version.isEmpty()) {
                versions.computeIfAbsent(id, any -> new LinkedHashSet<>()).add(version);
            }
        }));
        Map<String, List<String>> locks = new LinkedHashMap<>();
        versions.forEach((id, inRuns) -> locks.computeIfAbsent(
                        String.join("; in another run: ", inRuns), any -> new ArrayList<>())
                .add(id));
        Table table = new Table(2, List.of("locks", "made of"));
        locks.forEach((version, ids) -> table.add(List.of(String.join(", ", ids), version)));
        return table;
    }

    private static String version(Run run, String candidate) {
        String jar = run.added() == null ? null : run.added().get(candidate);
        Map<String, String> versions = run.environment().libraries();
        return jar != null
                ? jar
                : Libraries.of(candidate).stream()
                        .map(library -> library + " " + versions.getOrDefault(library, "(version not recorded)"))
                        .collect(Collectors.joining(", "));
    }
}
