package io.holdfast.spi;

/**
 * One request for the lock.
 *
 * @param number rises from 1 within a ticket; a hand-over echoes it
 */
public record Ask(int number, IfBusy ifBusy, CallMode mode) {

    /** What to do if someone else holds the lock. */
    public enum IfBusy {
        /** Stand in the lock's queue, if the backend has one. */
        QUEUE,
        /** Leave nothing behind. */
        GIVE_UP
    }
}
