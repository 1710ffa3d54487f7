package io.holdfast.spi;

/** Whether the store still had the lock under a ticket when a request reached it. */
public enum Possession {
    HELD,
    NOT_HELD
}
