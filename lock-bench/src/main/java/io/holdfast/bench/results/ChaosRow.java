package io.holdfast.bench.results;

import io.holdfast.chaos.check.FaultCost;
import io.holdfast.chaos.check.Outage;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One candidate under one fault.
 *
 * @param criterion the one that was not met, if any
 * @param twoHolders whether two clients believed at the same time that they held the lock; null if not recorded
 * @param damagedData whether the protected resource lost an update; null if not recorded
 * @param settings how the clients differed from the lock's defaults, apart from the length of the lease; null if not
 *     recorded
 * @param recoveryMillis the longest wait for the next grant, where the scenario times one
 * @param cost null if the cell was not played to its end, has no fault, or is from before costs were recorded
 * @param disk what the lock's store writes to disk, where the fault kills a server; null if the store has no disk, or
 *     no server is killed
 * @param history its name among the folder's {@link Histories}; null if nothing was run
 * @param withinAssumptions whether Holdfast promises every criterion under this fault
 * @param promiseBroken true only for a Holdfast backend, under a fault that its promises cover
 * @param log the file of a cell that failed, from the output folder
 */
public record ChaosRow(
        String candidate,
        String scenario,
        String topology,
        String verdict,
        @Nullable String criterion,
        String evidence,
        @Nullable Boolean twoHolders,
        @Nullable Boolean damagedData,
        @Nullable List<String> settings,
        @Nullable Long recoveryMillis,
        @Nullable Cost cost,
        @Nullable String disk,
        @Nullable String history,
        boolean withinAssumptions,
        boolean promiseBroken,
        boolean rigFailed,
        @Nullable String log) {

    /** A row without a log. */
    public ChaosRow(
            String candidate,
            String scenario,
            String topology,
            String verdict,
            @Nullable String criterion,
            String evidence,
            @Nullable Boolean twoHolders,
            @Nullable Boolean damagedData,
            @Nullable List<String> settings,
            @Nullable Long recoveryMillis,
            @Nullable Cost cost,
            @Nullable String disk,
            @Nullable String history,
            boolean withinAssumptions,
            boolean promiseBroken,
            boolean rigFailed) {
        this(
                candidate,
                scenario,
                topology,
                verdict,
                criterion,
                evidence,
                twoHolders,
                damagedData,
                settings,
                recoveryMillis,
                cost,
                disk,
                history,
                withinAssumptions,
                promiseBroken,
                rigFailed,
                null);
    }

    /**
     * What the fault cost the lock's users.
     *
     * @param outageMillis the longest time for which callers asked in vain for a lock that no working client held; null
     *     if the history does not show it
     * @param outageEnded false if that time ended without a grant, so that the real outage is longer
     * @param holder what became of a client that held the lock at the fault: {@code kept}, {@code warned} or {@code
     *     lost}; null if there was none, or it died
     */
    public record Cost(
            @Nullable Long outageMillis,
            boolean outageEnded,
            @Nullable String holder) {
        public static Cost of(FaultCost cost) {
            Outage outage = cost.outage();
            FaultCost.Holder holder = cost.holder();
            return new Cost(
                    outage == null ? null : outage.millis(),
                    outage != null && outage.ended(),
                    holder == null ? null : holder.id());
        }

        /** Such as "2.3 s" or "over 9.0 s". The callers pause between calls, so a finer figure would mean nothing. */
        public String outageText() {
            if (outageMillis == null) {
                return "-";
            }
            return outageEnded
                    ? String.format(Locale.ROOT, "%.1f s", outageMillis / 1000.0)
                    : String.format(Locale.ROOT, "over %.1f s", outageMillis / 100 / 10.0);
        }

        public String holderText() {
            return holder == null ? "-" : holder;
        }
    }

    public ChaosRow withLog(String file) {
        return new ChaosRow(
                candidate,
                scenario,
                topology,
                verdict,
                criterion,
                evidence,
                twoHolders,
                damagedData,
                settings,
                recoveryMillis,
                cost,
                disk,
                history,
                withinAssumptions,
                promiseBroken,
                rigFailed,
                file);
    }

    public List<String> settingsOrNone() {
        return settings == null ? List.of() : settings;
    }
}
