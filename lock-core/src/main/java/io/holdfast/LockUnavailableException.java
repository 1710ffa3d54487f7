package io.holdfast;

import org.jspecify.annotations.Nullable;

/** Redis could not decide who holds the lock, or could not be asked. This says nothing about contention. */
public final class LockUnavailableException extends LockException {
    private static final long serialVersionUID = 1L;

    /** What stood in the way. Later releases may add reasons. */
    public enum Reason {
        /** No answer in time, or the server is loading, busy or no longer the master. */
        UNREACHABLE,
        /** Too few replicas confirmed the write. */
        NOT_ACKNOWLEDGED,
        /** Too few Redlock masters answered or may vote. */
        NO_QUORUM,
        /** The password is wrong, or the user lacks a right. */
        ACCESS_DENIED,
        /** A key of another type lies at the lock's name. */
        WRONG_TYPE,
        /** The server is at its memory limit. */
        OUT_OF_MEMORY,
        /** The server or the topology is set up in a way that cannot work. */
        MISCONFIGURED,
        /** Redis may have lost locks, and grants none until their holders have had time to write them back. */
        RECOVERING,
        /** This client has too many calls under way, so Redis was not asked. */
        OVERLOADED,
        /** The semaphore is held or awaited with another number of permits than this caller's. */
        PERMITS_DIFFER;

        /** Whether it can end by itself. A waiting call tries again through these, and fails at once on the others. */
        public boolean isTransient() {
            return this == UNREACHABLE || this == NOT_ACKNOWLEDGED || this == NO_QUORUM || this == RECOVERING;
        }
    }

    private final Reason reason;

    public LockUnavailableException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
