package io.holdfast.spi;

/** Whether a request may use the thread that makes it. */
public enum CallMode {
    /** The caller is a platform thread that will only wait for the answer, so it may do the I/O and save a hop. */
    MAY_BLOCK,
    /** The call must return at once. */
    NON_BLOCKING
}
