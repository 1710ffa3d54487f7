package io.holdfast.bench.measure;

import io.holdfast.bench.results.Figures;
import io.holdfast.bench.results.Setting;
import io.holdfast.bench.results.Variation;
import io.holdfast.catalog.CandidateSource;
import io.holdfast.chaos.rig.CellLog;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a fork is told to run, as one line of JSON.
 *
 * @param rehearsal whether the run only serves to warm a new JVM
 * @param p99Micros the p99 for which the highest rate is searched for; zero for no search
 * @param place null if the fork starts servers of its own
 */
record ForkRequest(
        CandidateSource candidate,
        Setting setting,
        boolean rehearsal,
        long warmUpLimitMillis,
        long measurementMillis,
        List<Integer> rates,
        long p99Micros,
        @Nullable Place place) {
    private static final long REHEARSAL_MEASUREMENT_MILLIS = 60;

    /** The user's server, and the mark that all keys there must bear. */
    record Place(OwnRedis redis, String mark) {}

    /**
     * The fork's answer: the first two, or else the failure. A rehearsal has no notes.
     *
     * @param log what the fork printed meanwhile, if the run failed or fell short
     */
    record Outcome(
            Figures.@Nullable Fork timing,
            @Nullable ForkMetrics notes,
            @Nullable String failure,
            @Nullable String log) {
        Outcome(Figures.@Nullable Fork timing, @Nullable ForkMetrics notes, @Nullable String failure) {
            this(timing, notes, failure, null);
        }

        static Outcome failed(String failure) {
            return new Outcome(null, null, failure);
        }

        Outcome withMessages(UnaryOperator<String> change) {
            return new Outcome(
                    timing,
                    notes == null ? null : notes.withShortfall(change),
                    failure == null ? null : change.apply(failure),
                    log == null ? null : change.apply(log));
        }

        /** Keeps the log only if something went wrong. */
        Outcome withLog(CellLog printed) {
            String trouble = notes == null ? failure : notes.shortfall();
            return trouble == null ? this : new Outcome(timing, notes, failure, trouble + "\n\n" + printed.text());
        }
    }

    /** For this one of the cell's forks, counted from zero. */
    static ForkRequest toMeasure(Cell cell, Effort effort, int fork) {
        boolean search = cell.workload().hasTimeout() && effort.searchesIn(fork);
        return new ForkRequest(
                CandidateSource.of(cell.candidate()),
                cell.setting(),
                false,
                effort.warmUpLimitOf(cell).toMillis(),
                effort.measurement().toMillis(),
                effort.rates(),
                search ? effort.p99().toNanos() / 1000 : 0,
                null);
    }

    static ForkRequest toRehearse(Cell cell, Duration limit) {
        return new ForkRequest(
                CandidateSource.of(cell.candidate()),
                cell.setting(),
                true,
                limit.toMillis(),
                REHEARSAL_MEASUREMENT_MILLIS,
                List.of(),
                0,
                null);
    }

    /** This request for the user's server, with a mark of its own for its keys. */
    ForkRequest at(Place run) {
        Place own = new Place(run.redis(), KeyMarks.within(run.mark()));
        return new ForkRequest(
                candidate, setting, rehearsal, warmUpLimitMillis, measurementMillis, rates, p99Micros, own);
    }

    Duration warmUpLimit() {
        return Duration.ofMillis(warmUpLimitMillis);
    }

    Duration measurement() {
        return Duration.ofMillis(measurementMillis);
    }

    Duration p99() {
        return Duration.ofNanos(p99Micros * 1000);
    }

    Duration timeAtEachRate() {
        return measurement().dividedBy(2);
    }

    /** How long the load runs if the warm-up goes to its limit. */
    Duration longestLoad() {
        int probes = p99Micros == 0 ? 0 : RateSearch.USUAL_PROBES;
        return warmUpLimit().plus(measurement()).plus(timeAtEachRate().multipliedBy(rates.size() + probes));
    }

    /** A run that takes this long has hung, even on a busy machine. */
    Duration timeout() {
        Variation variation = setting.variationOrNone();
        int names = variation.held() + variation.awaited();
        Duration longest = longestLoad().multipliedBy(2).plusSeconds(60).plusMillis(names / 2);
        if (!setting.hasSetRate()) {
            return longest;
        }
        // The warm-up, the timing, the count and each probe end only once their last caller has waited and held.
        Duration lastCaller =
                variation.timeoutOrUsual().plusNanos(variation.ordersOrUsual().longestHoldMicros() * 1000);
        return longest.plus(lastCaller.multipliedBy(3 + (p99Micros == 0 ? 0 : RateSearch.MOST_PROBES)));
    }
}
