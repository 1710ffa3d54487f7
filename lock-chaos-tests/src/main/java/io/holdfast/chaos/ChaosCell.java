package io.holdfast.chaos;

import io.holdfast.chaos.check.ChaosVerdict;
import io.holdfast.chaos.check.Criterion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of one lock under one fault: a cell of the fault matrix.
 *
 * @param topology the id of the scenario's layout
 * @param criterion the criterion that was not met; null if none
 * @param evidence the reason for the verdict, in one line
 * @param twoHolders whether two clients believed at the same time that they held the lock
 * @param damagedData whether the protected resource lost an update
 * @param settings how its clients differed from the lock's defaults, apart from the length of the lease
 * @param history the file, relative to the folder of histories and with forward slashes; null if nothing was played
 * @param recoveryMillis how long the lock took to be granted again, where the scenario measures that
 * @param withinAssumptions whether Holdfast promises all four criteria under this fault
 * @param promiseBroken whether the lock is a Holdfast backend, and did something that the fault does not excuse
 * @param rigFailed whether the rig could not run the cell, reached no verdict on a Holdfast backend, or found nothing
 *     wrong with the control
 */
public record ChaosCell(
        String candidate,
        String scenario,
        String topology,
        ChaosVerdict verdict,
        @Nullable Criterion criterion,
        String evidence,
        boolean twoHolders,
        boolean damagedData,
        List<String> settings,
        @Nullable String history,
        @Nullable Long recoveryMillis,
        boolean withinAssumptions,
        boolean promiseBroken,
        boolean rigFailed,
        long durationMillis) {

    /** Whether the cell gave no result, or one that fails the run. A rival's broken verdict is a result. */
    public boolean hasFailed() {
        return verdict == ChaosVerdict.UNKNOWN || rigFailed || promiseBroken;
    }

    /** The file in the folder of histories that has the log, if the cell {@linkplain #hasFailed has failed}. */
    public String logName() {
        return scenario + "/" + candidate + ".log";
    }
}
