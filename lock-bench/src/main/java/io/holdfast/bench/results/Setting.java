package io.holdfast.bench.results;

/**
 * The conditions of a measurement. Rows with equal settings can be compared.
 *
 * @param rttMicros the delay added to each round trip
 */
public record Setting(String topology, String workload, long rttMicros) {}
