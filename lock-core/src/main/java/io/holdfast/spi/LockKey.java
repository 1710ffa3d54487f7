package io.holdfast.spi;

/**
 * Which lock is meant. Keys with the same {@link #text()} exclude each other, but share a queue and a token counter
 * only if their prefixes are equal.
 *
 * @param prefix what everything stored for the lock must start with
 * @param name the caller's name for it
 */
public record LockKey(String prefix, String name) {

    public String text() {
        return prefix + name;
    }
}
