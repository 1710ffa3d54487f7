package io.holdfast.shop;

/** The store has seen a later holder of the lock, and has refused this one. */
public final class StaleTokenException extends Exception {
    private static final long serialVersionUID = 1L;

    StaleTokenException(long token) {
        super("The stock is no longer held under token " + token + ".");
    }
}
