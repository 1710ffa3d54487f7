package io.holdfast.candidates;

import java.util.List;

/** One application's connection to a lock's servers. Thread-safe. */
public interface CandidateClient extends AutoCloseable {

    /** The two sides of one read-write lock. */
    record ReadWrite(CandidateLock read, CandidateLock write) {}

    /** The lock of that name. Does no I/O. */
    CandidateLock lock(String name);

    /** The read-write lock of that name, unless the candidate {@linkplain Candidate#lacks lacks} it. Does no I/O. */
    default ReadWrite readWriteLock(String name) {
        throw new UnsupportedOperationException("This candidate has no read-write lock.");
    }

    /**
     * The lock that excludes this path, its ancestors and its descendants, unless the candidate {@linkplain
     * Candidate#lacks lacks} it. Does no I/O.
     */
    default CandidateLock pathLock(List<String> segments) {
        throw new UnsupportedOperationException("This candidate has no hierarchical lock.");
    }

    /** Ends the client's connections and threads. Whether held locks are released is up to the candidate. */
    @Override
    void close();
}
