package io.holdfast.catalog;

import io.holdfast.candidates.UnavailableException;

/** Reads other libraries' exceptions. */
final class AcquireFailures {
    private AcquireFailures() {}

    /**
     * The exception to throw for a failed acquisition.
     *
     * @throws InterruptedException if an interrupt caused it, which several libraries wrap in their own exception
     */
    static UnavailableException failedToAcquire(Exception failure) throws InterruptedException {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof InterruptedException interrupt) {
                Thread.interrupted();
                throw interrupt;
            }
        }
        return new UnavailableException(failure);
    }
}
