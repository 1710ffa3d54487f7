package io.holdfast.bench.results;

/**
 * Where some results came from.
 *
 * @param date when the run began, in ISO 8601 and UTC
 */
public record Run(String command, String date, Environment environment) {}
