package io.holdfast.chaos.scenario;

import java.time.Duration;

/** The lengths of time in the scripts. They are wide enough that a machine which stalls for a second changes nothing. */
final class Times {
    /** A lease that a script waits out. */
    static final Duration SHORT_LEASE = Duration.ofSeconds(3);

    /** A lease long enough to tell a lock that cleans up from one that waits for expiry. */
    static final Duration MEDIUM_LEASE = Duration.ofSeconds(12);

    /** A lease that outlasts its script. */
    static final Duration LONG_LEASE = Duration.ofMinutes(2);

    /** What every deadline allows beyond the time that a lock needs in theory. */
    static final Duration SLACK = Duration.ofSeconds(4);

    /** How long one of a series of attempts waits. Short ones favour no way of waking up. */
    static final Duration ATTEMPT = Duration.ofMillis(500);

    /** For steps that are not under test, and as the command timeout where a trap must not set off a retry. */
    static final Duration PATIENCE = Duration.ofSeconds(30);

    /** For requests that are under way to land, where no reply tells that they have. */
    static final Duration SETTLE = Duration.ofMillis(500);

    private Times() {}
}
