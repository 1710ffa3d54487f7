package io.holdfast.bench.results;

import org.jspecify.annotations.Nullable;

/**
 * One candidate under one fault.
 *
 * @param criterion the one that was not met, if any
 * @param recoveryMillis the longest wait for the next grant, where the scenario times one
 * @param history a path from the folder of {@code results.json}; null if nothing was run
 * @param withinAssumptions whether Holdfast promises every criterion under this fault
 * @param promiseBroken true only for a Holdfast backend, under a fault that its promises cover
 */
public record ChaosRow(
        String candidate,
        String scenario,
        String topology,
        String verdict,
        @Nullable String criterion,
        String evidence,
        @Nullable Long recoveryMillis,
        @Nullable String history,
        boolean withinAssumptions,
        boolean promiseBroken,
        boolean rigFailed) {}
