package io.holdfast.chaos.check;

/**
 * All the cases of one anomaly in a history.
 *
 * @param at when the first case happened, on the history's clock
 * @param evidence the first case, in one line
 */
public record Finding(Anomaly anomaly, long count, long at, String evidence) {}
