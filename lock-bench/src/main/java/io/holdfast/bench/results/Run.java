package io.holdfast.bench.results;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where some results came from.
 *
 * @param date when the run began, in ISO 8601 and UTC
 * @param resumed when it was taken up again after each interruption; null if it never was
 * @param added the jar of each candidate that came with {@code --add}; null if there is none
 * @param ownRedis true if the server was the user's; otherwise null
 * @param stores those that its candidates bring in place of Redis; null if there is none
 */
public record Run(
        String command,
        String date,
        Environment environment,
        @Nullable List<String> resumed,
        @Nullable Map<String, String> added,
        @Nullable Boolean ownRedis,
        @Nullable List<StoreInfo> stores) {

    public Run(String command, String date, Environment environment) {
        this(command, date, environment, null, null, null, null);
    }

    public Run resumedAt(String later) {
        List<String> dates = new ArrayList<>(resumed == null ? List.of() : resumed);
        dates.add(later);
        return new Run(command, date, environment, dates, added, ownRedis, stores);
    }

    public Run withAdded(Map<String, String> jars) {
        return new Run(command, date, environment, resumed, jars.isEmpty() ? null : jars, ownRedis, stores);
    }

    public Run onOwnRedis() {
        return new Run(command, date, environment, resumed, added, true, stores);
    }

    public Run withStores(List<StoreInfo> used) {
        return new Run(command, date, environment, resumed, added, ownRedis, used.isEmpty() ? null : used);
    }

    public List<StoreInfo> storesOrNone() {
        return stores == null ? List.of() : stores;
    }

    /** What a command needs beside {@code --candidate} to run this candidate again: no words, or two. */
    public List<String> argumentsToAdd(String candidate) {
        String jar = added == null ? null : added.get(candidate);
        return jar == null ? List.of() : List.of("--add", jar);
    }

    /** What a reader of the figures must know about this run, in whole sentences. */
    public List<String> caveats() {
        List<String> caveats = new ArrayList<>();
        if (resumed != null) {
            caveats.add("Interrupted, and resumed at " + String.join(", ", resumed)
                    + ". Both sides of each ratio between locks were measured in one sitting; other figures may come"
                    + " from different ones.");
        }
        if (environment.redisSettings() != null) {
            caveats.add("Redis ran with these settings from --redis-conf: "
                    + String.join(", ", environment.redisSettingsOrNone()) + ".");
        }
        if (Boolean.TRUE.equals(ownRedis)) {
            caveats.add(
                    "Measured on a server that was named with --redis, and not on new ones. Speed and latency include the network. CPU"
                            + " time and commands in Redis come from INFO, so they include the server's other users, and the"
                            + " commands include the calls inside scripts. Both are left out if INFO is forbidden.");
        }
        storesOrNone().stream().map(StoreInfo::missing).filter(Objects::nonNull).forEach(caveats::add);
        return caveats;
    }
}
