package io.holdfast.spi;

/** Whom a request may overtake in the lock's queue. None ever overrides a holder. */
public enum Precedence {
    /** It yields to the first waiter if the two conflict, and may be passed the lock inside the JVM. */
    USUAL,
    /** It yields to every waiter that came before. */
    FAIR,
    /** It yields to no waiter, because its thread holds the lock already and they may be waiting for that. */
    AHEAD
}
