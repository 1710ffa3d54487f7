package io.holdfast.spi;

/**
 * Which lock is meant. Two keys with the same {@link #text()} are the same lock.
 *
 * @param prefix what everything stored for the lock must start with
 * @param name the caller's name for it
 */
public record LockKey(String prefix, String name) {

    public String text() {
        return prefix + name;
    }
}
