package io.holdfast.internal.protocol;

import io.holdfast.internal.node.Slots;
import io.holdfast.spi.LockKey;
import java.util.List;

/**
 * Where one lock and its helpers lie in Redis. A helper's key is the prefix, the byte 0xFF and a hash tag for the
 * lock's slot. UTF-8 never has that byte, so no lock name can reach a helper.
 */
public final class LockKeys {
    private static final byte[] OPEN = {(byte) 0xFF, '{'};
    private static final byte[] COUNTER = Bytes.of("}t");
    private static final byte[] QUEUE = Bytes.of("}q:");
    private static final byte[] ENTRIES = Bytes.of("}w:");
    private static final byte[] TOMBSTONE = Bytes.of("}x:");
    private static final byte[] MARKER = Bytes.of("0}m");

    private final LockKey key;
    private final byte[] lock;
    private final byte[] helper;
    private final byte[] counter;
    private final byte[] queue;
    private final byte[] entries;

    public LockKeys(LockKey key) {
        byte[] prefix = Bytes.of(key.prefix());
        byte[] name = Bytes.of(key.name());
        this.key = key;
        this.lock = Bytes.join(prefix, name);
        this.helper = Bytes.join(prefix, OPEN, Slots.tag(Slots.of(lock)));
        this.counter = Bytes.join(helper, COUNTER);
        this.queue = Bytes.join(helper, QUEUE, name);
        this.entries = Bytes.join(helper, ENTRIES, name);
    }

    public LockKey key() {
        return key;
    }

    static byte[] marker(String prefix) {
        return Bytes.join(Bytes.of(prefix), OPEN, MARKER);
    }

    List<byte[]> basic() {
        return List.of(lock, counter, queue, entries);
    }

    List<byte[]> withTombstone(byte[] owner) {
        return List.of(lock, counter, queue, entries, tombstone(owner));
    }

    List<byte[]> withTombstoneAndMarker(byte[] owner) {
        return List.of(lock, counter, queue, entries, tombstone(owner), marker(key.prefix()));
    }

    private byte[] tombstone(byte[] owner) {
        return Bytes.join(helper, TOMBSTONE, owner);
    }
}
