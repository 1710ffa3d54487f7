package io.holdfast.internal.protocol;

import io.holdfast.LockMode;
import io.holdfast.internal.node.ServerInfo;
import io.holdfast.internal.node.Slots;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;

/**
 * The keys of {@link LockKeys}, for a tool that scans Redis. What it finds there need not be UTF-8, so keys and names have one
 * character for each byte here. Only the prefix is ordinary text.
 */
public record KeyFormat(String prefix) {
    /** A member of a lock's queue that is no waiter. */
    public static final String RESERVED_PLACE = "redisson";

    /** Members of a queue with at least this score stand for groups of waiters, and are no waiters themselves. */
    public static final long FIRST_GROUP_SCORE = 5_000_000_000_000_000L;

    private static final String BETWEEN = chars(LockKeys.BETWEEN);

    /** A helper key, split into its client's prefix and what follows the number in its hash tag. */
    public record Helper(String prefix, String suffix) {
        /** Empty for any other key, such as a lock's own. */
        public static Optional<Helper> parse(String key) {
            int open = key.indexOf(chars(LockKeys.OPEN));
            int close = open < 0 ? -1 : key.indexOf('}', open);
            return close <= open + LockKeys.OPEN.length
                    ? Optional.empty()
                    : Optional.of(new Helper(key.substring(0, open), key.substring(close)));
        }

        public boolean holdsBackups() {
            return suffix.equals(chars(LockKeys.BACKUPS));
        }

        /** The segments of the path whose lock this is, if it is one. */
        public Optional<List<String>> path() {
            return Optional.of(suffix)
                    .filter(all -> all.startsWith(chars(LockKeys.PATH)))
                    .map(all -> List.of(all.substring(LockKeys.PATH.length).split(BETWEEN, -1)));
        }
    }

    public static LockMode mode(String stored) {
        return ModeNames.parse(stored);
    }

    /** The number of permits that a stored mode names, or 0 if it is no permit. */
    public static int permits(String storedMode) {
        return ModeNames.permitsIn(storedMode);
    }

    /** Whether an epoch record with this identity was written on this run of the server. */
    public static boolean identifies(String identity, ServerInfo server) {
        return Epoch.fits(identity, server);
    }

    public String epochRecord(int slot) {
        return chars(LockKeys.epochRecord(prefix, slot));
    }

    public String tombstone(int slot, String owner) {
        return helper(slot, LockKeys.TOMBSTONE) + owner;
    }

    public String queue(int slot, List<String> path) {
        return helper(slot, LockKeys.QUEUE) + String.join(BETWEEN, path);
    }

    public String shares(int slot, List<String> path) {
        return helper(slot, LockKeys.SHARES) + String.join(BETWEEN, path);
    }

    private String helper(int slot, byte[] kind) {
        return chars(Bytes.join(Bytes.of(prefix), LockKeys.OPEN, Slots.tag(slot), kind));
    }

    private static String chars(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }
}
