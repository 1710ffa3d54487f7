package io.holdfast.bench.measure;

import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a fork is told to run, as one line of JSON.
 *
 * @param rehearsal whether the run only serves to warm a new JVM
 */
record Order(
        String candidate,
        Setting setting,
        boolean rehearsal,
        long warmUpLimitMillis,
        long measurementMillis,
        List<Integer> rates) {
    private static final long REHEARSAL_MEASUREMENT_MILLIS = 60;

    /** The fork's answer: the first two, or else the failure. */
    record Outcome(
            Figures.@Nullable Fork timing,
            @Nullable ForkNotes notes,
            @Nullable String failure) {
        static Outcome failed(String failure) {
            return new Outcome(null, null, failure);
        }
    }

    static Order toMeasure(Cell cell, Effort effort) {
        return new Order(
                cell.candidate().id(),
                cell.setting(),
                false,
                effort.cellWarmUpLimit().toMillis(),
                effort.measurement().toMillis(),
                effort.rates());
    }

    static Order toRehearse(Cell cell, Duration limit) {
        return new Order(
                cell.candidate().id(), cell.setting(), true, limit.toMillis(), REHEARSAL_MEASUREMENT_MILLIS, List.of());
    }

    Duration warmUpLimit() {
        return Duration.ofMillis(warmUpLimitMillis);
    }

    Duration measurement() {
        return Duration.ofMillis(measurementMillis);
    }

    Duration timeAtEachRate() {
        return measurement().dividedBy(2);
    }

    /** How long the load runs if the warm-up goes to its limit. */
    Duration longestLoad() {
        return warmUpLimit().plus(measurement()).plus(timeAtEachRate().multipliedBy(rates.size()));
    }

    /** A run that takes this long has hung, even on a busy machine. */
    Duration patience() {
        int names = setting.variationOrNone().held() + setting.variationOrNone().awaited();
        return longestLoad().multipliedBy(2).plusSeconds(60).plusMillis(names / 2);
    }
}
