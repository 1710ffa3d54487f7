package io.holdfast.bench.diff;

/**
 * A cell that only one of the two files has.
 *
 * @param test the scenario, or the workload with its setting
 */
record LoneCell(String file, String test, String candidate) {}
