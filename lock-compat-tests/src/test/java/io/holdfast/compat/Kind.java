package io.holdfast.compat;

/** The ways in which a peer can lock a name. */
enum Kind {
    PLAIN,
    FAIR,
    READ,
    WRITE,
    /** A path below the name. */
    PARENT,
    /** A path below {@link #PARENT}. */
    CHILD,
    /** Another path below {@link #PARENT}. */
    SIBLING,
    /** The name, and one that sorts before it. */
    FIRST_TWO_NAMES,
    /** The name, and one that sorts after it. */
    LAST_TWO_NAMES,
    /** One of two permits. The release has no semaphores. */
    PERMIT
}
