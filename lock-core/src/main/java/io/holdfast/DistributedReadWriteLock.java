package io.holdfast;

import java.util.concurrent.locks.ReadWriteLock;

/**
 * A lock that many may hold to read, or one to write. A waiting writer stops new readers.
 *
 * <p>A thread that holds the write side may take the read side, under the same token, and then close the write side: that
 * is a downgrade, and no writer comes between. A thread that holds only the read side gets an {@link
 * IllegalStateException} when it asks for the write side, since it would wait for itself. Later releases may add methods,
 * so do not implement this type.
 */
public interface DistributedReadWriteLock {

    /** The shared side. */
    DistributedLock read();

    /** The exclusive side, which is the plain lock of the same name or path. */
    DistributedLock write();

    /** Both sides, each as {@link DistributedLock#asLock()} gives it. */
    ReadWriteLock asReadWriteLock();
}
