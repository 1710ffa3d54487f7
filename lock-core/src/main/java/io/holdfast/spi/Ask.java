package io.holdfast.spi;

import java.time.Duration;

/**
 * One request for the lock.
 *
 * @param number rises from 1 within a ticket; a hand-over echoes it
 * @param patience how much longer anyone will wait if the lock is busy. With zero, leave nothing behind; else stand in
 *     the lock's queue, if the backend has one. Either way, answer at once.
 */
public record Ask(int number, Duration patience, CallMode mode) {}
