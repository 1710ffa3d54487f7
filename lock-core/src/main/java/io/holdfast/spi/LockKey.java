package io.holdfast.spi;

import io.holdfast.LockPath;

/**
 * Which lock is meant. Keys of plain names with the same {@link #rootText()} exclude each other, but share a queue and a
 * token counter only if their prefixes are equal. Each path is a lock of its own: the engine claims its ancestors.
 *
 * @param prefix what everything stored for the lock must start with
 * @param path the caller's name for it; a plain name is a path of one segment
 */
public record LockKey(String prefix, LockPath path) {

    public LockKey(String prefix, String name) {
        this(prefix, LockPath.of(name));
    }

    /** The name to show to people. */
    public String name() {
        return path.toString();
    }

    public boolean isRoot() {
        return path.segments().size() == 1;
    }

    /** The prefix and the first segment. */
    public String rootText() {
        return prefix + path.segments().get(0);
    }
}
