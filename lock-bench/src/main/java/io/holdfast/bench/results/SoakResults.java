package io.holdfast.bench.results;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * The content of {@code soak.json}.
 *
 * @param details the soak's own account of its rounds
 */
public record SoakResults(
        int formatVersion,
        Run run,
        long seed,
        long seconds,
        long acquisitions,
        long faults,
        long violations,
        boolean passed,
        JsonNode details) {}
