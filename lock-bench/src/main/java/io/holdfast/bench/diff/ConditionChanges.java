package io.holdfast.bench.diff;

import io.holdfast.bench.report.Table;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.StoreInfo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How the machines, software and settings of two sets of runs differ. */
record ConditionChanges(List<Run> before, List<Run> after) {
    private static final String SERVER = "the server";

    /** Whether a difference in speed may come from the hardware alone. */
    boolean isOtherHardware() {
        return Stream.of(Environment.MACHINE, SERVER).anyMatch(this::differs);
    }

    void addTo(Table table, String part) {
        Stream.concat(before.stream(), after.stream())
                .flatMap(run -> factsOf(run).keySet().stream())
                .distinct()
                .filter(this::differs)
                .forEach(what -> table.add(List.of(part, what, valueOf(what, before), valueOf(what, after))));
    }

    /** A library or store that only one side records came with a candidate that only that side ran. */
    private boolean differs(String what) {
        String was = valueOf(what, before);
        String is = valueOf(what, after);
        return !was.isEmpty() && !is.isEmpty() && !was.equals(is);
    }

    private static String valueOf(String what, List<Run> runs) {
        return runs.stream()
                .flatMap(run -> Stream.ofNullable(factsOf(run).get(what)))
                .distinct()
                .collect(Collectors.joining(" and "));
    }

    private static Map<String, String> factsOf(Run run) {
        Map<String, String> facts = new LinkedHashMap<>(run.environment().facts());
        facts.put(SERVER, Boolean.TRUE.equals(run.ownRedis()) ? "named with --redis" : "the rig's own");
        for (StoreInfo store : run.storesOrNone()) {
            if (store.version() != null) {
                facts.put("the version of the store " + store.name(), store.version());
            }
        }
        return facts;
    }
}
