package io.holdfast.bench.operator;

/** The arguments are malformed, or do not fit the servers that they name. Nothing has been changed. */
public final class BadTarget extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BadTarget(String message) {
        super(message);
    }
}
