package io.holdfast.chaos.actor;

/** A lock hung or failed at a step that a scenario depends on, so that the scenario could not go on. */
public final class CandidateFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CandidateFailure(String message) {
        super(message);
    }
}
