package io.holdfast;

/**
 * How a lock is held. Programs do not choose a mode: it follows from the kind of lock, and {@link LockInfo} shows it.
 */
public enum LockMode {
    /** A plain lock, or the write side of a read-write lock. It admits nobody else. */
    EXCLUSIVE,
    /** The read side of a read-write lock. It admits readers, here and on the paths below. */
    SHARED,
    /** A path below is held exclusively. It admits only those who want a path below too. */
    INTENT_EXCLUSIVE,
    /** A path below is held shared. It admits all but an exclusive holder. */
    INTENT_SHARED,
    /** One of a semaphore's permits. It admits others up to the number of permits, and readers of the paths below. */
    PERMIT
}
