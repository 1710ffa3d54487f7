package io.holdfast;

import org.jspecify.annotations.Nullable;

/** The parent of the ways in which a lock can fail its caller. */
public abstract class LockException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    LockException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
