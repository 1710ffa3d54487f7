package io.holdfast.candidates;

/** What a {@link CandidateClient} can be asked for. */
public enum LockKind {
    PLAIN,
    READ_WRITE,
    HIERARCHY
}
