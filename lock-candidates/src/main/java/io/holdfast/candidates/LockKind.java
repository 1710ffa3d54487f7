package io.holdfast.candidates;

/** What a {@link CandidateClient} can be asked for. */
public enum LockKind {
    PLAIN,
    /** A plain lock that its holder can take again. */
    REENTRANT,
    /** A plain lock that can be waited for without a thread. */
    ASYNC,
    READ_WRITE,
    HIERARCHY
}
