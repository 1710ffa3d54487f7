package io.holdfast.internal.protocol;

import io.holdfast.internal.node.Slots;
import io.holdfast.spi.LockKey;
import java.util.ArrayList;
import java.util.List;

/**
 * Where one lock and its helpers lie in Redis. A helper's key is the prefix, the byte 0xFF and a hash tag for the
 * lock's slot. UTF-8 never has that byte, so no lock name can reach a helper. A path lies in its root's slot, with
 * the same byte between its segments.
 */
final class LockKeys {
    static final byte[] OPEN = {(byte) 0xFF, '{'};
    static final byte[] BETWEEN = {(byte) 0xFF};
    private static final byte[] COUNTER = Bytes.of("}t");
    static final byte[] QUEUE = Bytes.of("}q:");
    private static final byte[] ENTRIES = Bytes.of("}w:");
    static final byte[] SHARES = Bytes.of("}s:");
    static final byte[] PATH = Bytes.of("}p:");
    static final byte[] TOMBSTONE = Bytes.of("}x:");
    static final byte[] BACKUPS = Bytes.of("}b");
    private static final byte[] EPOCH = Bytes.of("}e");
    private static final byte[] WRITE_CHECK = Bytes.of("}c");
    private static final byte[] MARKER = Bytes.of("0}m");

    private final LockKey key;
    private final int slot;
    private final byte[] lock;
    private final byte[] helper;
    private final byte[] counter;
    private final byte[] queue;
    private final byte[] entries;
    private final byte[] shares;

    LockKeys(LockKey key) {
        byte[] prefix = Bytes.of(key.prefix());
        List<String> segments = key.path().segments();
        byte[] name = Bytes.of(segments.get(0));
        byte[] root = Bytes.join(prefix, name);
        for (int index = 1; index < segments.size(); index++) {
            name = Bytes.join(name, BETWEEN, Bytes.of(segments.get(index)));
        }
        this.key = key;
        this.slot = Slots.of(root);
        this.helper = Bytes.join(prefix, OPEN, Slots.tag(slot));
        this.lock = key.isRoot() ? root : Bytes.join(helper, PATH, name);
        this.counter = Bytes.join(helper, COUNTER);
        this.queue = Bytes.join(helper, QUEUE, name);
        this.entries = Bytes.join(helper, ENTRIES, name);
        this.shares = Bytes.join(helper, SHARES, name);
    }

    LockKey key() {
        return key;
    }

    int slot() {
        return slot;
    }

    static byte[] epochRecord(String prefix, int slot) {
        return Bytes.join(Bytes.of(prefix), OPEN, Slots.tag(slot), EPOCH);
    }

    static byte[] writeCheck(String prefix, int slot) {
        return Bytes.join(Bytes.of(prefix), OPEN, Slots.tag(slot), WRITE_CHECK);
    }

    static byte[] tombstone(String prefix, int slot, byte[] owner) {
        return Bytes.join(Bytes.of(prefix), OPEN, Slots.tag(slot), TOMBSTONE, owner);
    }

    static byte[] marker(String prefix) {
        return Bytes.join(Bytes.of(prefix), OPEN, MARKER);
    }

    /** The keys that exist while the lock is held, exclusively or not. */
    List<byte[]> held(boolean exclusively) {
        return exclusively ? List.of(lock) : List.of(lock, shares);
    }

    List<byte[]> basic() {
        return List.of(lock, counter, queue, entries, shares);
    }

    List<byte[]> withTombstone(byte[] owner, boolean andMarker) {
        return andMarker
                ? List.of(lock, counter, queue, entries, shares, tombstone(owner), marker(key.prefix()))
                : List.of(lock, counter, queue, entries, shares, tombstone(owner));
    }

    List<byte[]> withBackups(List<byte[]> keys) {
        List<byte[]> all = new ArrayList<>(keys.size() + 1);
        all.addAll(keys);
        all.add(Bytes.join(helper, BACKUPS));
        return all;
    }

    private byte[] tombstone(byte[] owner) {
        return Bytes.join(helper, TOMBSTONE, owner);
    }
}
