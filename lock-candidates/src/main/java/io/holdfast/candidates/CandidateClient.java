package io.holdfast.candidates;

/** One application's connection to a lock's servers. Thread-safe. */
public interface CandidateClient extends AutoCloseable {

    /** The lock of that name. Does no I/O. */
    CandidateLock lock(String name);

    /** Ends the client's connections and threads. Whether held locks are released is up to the candidate. */
    @Override
    void close();
}
