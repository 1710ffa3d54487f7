package io.holdfast.candidates;

/** What a {@link CandidateClient} can be asked for. */
public enum LockKind {
    PLAIN,
    /** A plain lock that its holder can take again. */
    REENTRANT,
    READ_WRITE,
    HIERARCHY
}
