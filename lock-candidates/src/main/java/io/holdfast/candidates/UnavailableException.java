package io.holdfast.candidates;

/** A candidate failed instead of deciding. This says nothing about contention; the cause is the candidate's own. */
public final class UnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnavailableException(Throwable cause) {
        super(cause);
    }
}
