package io.holdfast.chaos.scramble;

import java.time.Duration;

/** How far the network goes, and so what the lock can be held to. */
enum Weather {
    /**
     * A request that grants is late only if its sender was left in doubt, as on TCP. No lease ends during the test, so
     * a lock that the client fails to remove stays there to be found.
     */
    LONG_LEASES(Duration.ofSeconds(60), 150, false),

    /** Any request can come again unannounced, even leases later. An orphan may then last, but only for one lease. */
    SHORT_LEASES(Duration.ofMillis(120), 400, true);

    final Duration lease;
    final int longestDelayMillis;
    final boolean repeatsGrantsUnannounced;

    Weather(Duration lease, int longestDelayMillis, boolean repeatsGrantsUnannounced) {
        this.lease = lease;
        this.longestDelayMillis = longestDelayMillis;
        this.repeatsGrantsUnannounced = repeatsGrantsUnannounced;
    }
}
