package io.holdfast;

/**
 * Work that runs under a lock.
 *
 * @param <T> its result
 * @param <E> the checked exception that it may throw
 */
@FunctionalInterface
public interface LockedTask<T, E extends Exception> {

    /** Does the work. The caller closes the handle afterwards. */
    T run(LockHandle held) throws E;
}
