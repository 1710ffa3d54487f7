package io.holdfast;

import java.time.Duration;

/**
 * What Redis knows of a held lock.
 *
 * @param name the name, without the key prefix
 * @param token the holder's fencing token, or 0 if the holder is not a Holdfast client. While the lock passes between
 *     the threads of one client it trails the holder's own token, by about 50 ms at most.
 * @param holder {@code pid@host}, or the hash field of a holder that is not a Holdfast client
 * @param age the time since the grant, or zero if unknown
 * @param remaining the time until Redis frees the lock unless it is renewed; {@code ChronoUnit.FOREVER}'s duration if a
 *     foreign holder set no expiry
 * @param waiters how many clients stand in the lock's queue
 */
public record LockInfo(String name, long token, String holder, Duration age, Duration remaining, int waiters) {}
