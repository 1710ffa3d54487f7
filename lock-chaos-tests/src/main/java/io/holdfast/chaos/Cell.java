package io.holdfast.chaos;

import io.holdfast.chaos.check.Criterion;
import io.holdfast.chaos.check.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * How one lock fared under one fault.
 *
 * @param topology the id of the scenario's layout
 * @param criterion the one that was not met; null if none
 * @param evidence one line
 * @param history the file, relative to the folder of histories and with forward slashes; null if nothing was played
 * @param recoveryMillis how long the lock took to be granted again, where the scenario measures that
 * @param withinAssumptions whether Holdfast promises all four criteria under this fault
 * @param promiseBroken the lock is one of ours, and did something that the fault does not excuse
 * @param rigFailed the rig could not play the cell, or could not reach a verdict on one of ours
 */
public record Cell(
        String candidate,
        String scenario,
        String topology,
        Verdict verdict,
        @Nullable Criterion criterion,
        String evidence,
        @Nullable String history,
        @Nullable Long recoveryMillis,
        boolean withinAssumptions,
        boolean promiseBroken,
        boolean rigFailed,
        long durationMillis) {}
