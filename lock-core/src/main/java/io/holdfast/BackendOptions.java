package io.holdfast;

import io.holdfast.internal.util.Checks;
import java.time.Duration;

/**
 * How a backend treats its servers. A {@link Topology} carries these; give them directly only to a backend's {@code
 * using} method. Immutable: each {@code with} method returns a copy.
 */
public final class BackendOptions {
    private static final int UNSET = -1;
    private static final BackendOptions DEFAULTS =
            new BackendOptions(UNSET, Duration.ofSeconds(2), Duration.ofSeconds(60), true);

    private final int replicaAcks;
    private final Duration commandTimeout;
    private final Duration maxLease;
    private final boolean restartCheck;

    private BackendOptions(int replicaAcks, Duration commandTimeout, Duration maxLease, boolean restartCheck) {
        this.replicaAcks = replicaAcks;
        this.commandTimeout = commandTimeout;
        this.maxLease = maxLease;
        this.restartCheck = restartCheck;
    }

    /**
     * One replica ack under Sentinel and none elsewhere, a command timeout of 2 s, a Redlock lease of at most 60 s, and
     * the restart check on.
     */
    public static BackendOptions defaults() {
        return DEFAULTS;
    }

    /** Counts a grant or renewal only when this many replicas have it. With fewer left, nothing is granted. */
    public BackendOptions withReplicaAcks(int replicaAcks) {
        if (replicaAcks < 0) {
            throw new IllegalArgumentException("Replica acks must not be negative, but are " + replicaAcks + ".");
        }
        return new BackendOptions(replicaAcks, commandTimeout, maxLease, restartCheck);
    }

    /** For backends: as {@link #withReplicaAcks}, unless the user has called that. */
    public BackendOptions withDefaultReplicaAcks(int fallback) {
        return replicaAcks == UNSET ? withReplicaAcks(fallback) : this;
    }

    /** How long one request may take, connecting and replica acks included: 10 ms to 10 minutes. */
    public BackendOptions withCommandTimeout(Duration commandTimeout) {
        return new BackendOptions(replicaAcks, Checks.commandTimeout(commandTimeout), maxLease, restartCheck);
    }

    /**
     * Redlock only: the longest lease that any client of these masters uses, and so how long a restarted master stays
     * out of the vote. Every client of one set of masters must use the same value.
     */
    public BackendOptions withMaxLease(Duration maxLease) {
        return new BackendOptions(replicaAcks, commandTimeout, Checks.lease(maxLease), restartCheck);
    }

    /**
     * Redlock only: with {@code false}, a restarted master votes at once and INFO is not needed. That is safe only if
     * the masters sync every write to disk, or stay down for {@code maxLease} after a crash.
     */
    public BackendOptions withRestartCheck(boolean restartCheck) {
        return new BackendOptions(replicaAcks, commandTimeout, maxLease, restartCheck);
    }

    public int replicaAcks() {
        return Math.max(0, replicaAcks);
    }

    public Duration commandTimeout() {
        return commandTimeout;
    }

    public Duration maxLease() {
        return maxLease;
    }

    public boolean restartCheck() {
        return restartCheck;
    }

    @Override
    public String toString() {
        return "BackendOptions[replicaAcks=" + replicaAcks() + ", commandTimeout=" + commandTimeout + ", maxLease="
                + maxLease + ", restartCheck=" + restartCheck + "]";
    }
}
