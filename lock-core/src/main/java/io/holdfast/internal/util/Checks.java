package io.holdfast.internal.util;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;

/** The limits on what callers pass in. Each check returns the value to use, or names what is wrong with it. */
public final class Checks {
    private static final int MAX_NAME_BYTES = 1024;
    private static final int MAX_SEGMENTS = 16;
    private static final int MAX_NAMES = 1000;
    private static final int MAX_PERMITS = 10_000;
    private static final int MAX_PREFIX_BYTES = 256;
    private static final Duration SHORTEST = Duration.ofMillis(10);
    /** A try may take only half of the minimum hold, which must leave room for a round trip. */
    private static final Duration SHORTEST_MIN_HOLD = Duration.ofMillis(100);

    private static final Duration LONGEST_LEASE = Duration.ofDays(30);
    private static final Duration LONGEST_COMMAND = Duration.ofMinutes(10);

    private Checks() {}

    /** Redlock detects a restart from a server's uptime and run id. A cluster has no single value for either. */
    public static IllegalArgumentException clusterAsRedlockMaster() {
        return new IllegalArgumentException(
                "A cluster client cannot be a Redlock master. Each master must be one server.");
    }

    public static String name(String name) {
        return name("lock name", Objects.requireNonNull(name, "name"));
    }

    public static List<String> segments(String[] segments) {
        int count = Objects.requireNonNull(segments, "segments").length;
        if (count == 0 || count > MAX_SEGMENTS) {
            throw new IllegalArgumentException("A lock path has 1 to 16 segments, but this one has " + count + ".");
        }
        if (count == 1) {
            return List.of(name(segments[0]));
        }
        String[] checked = new String[count];
        for (int index = 0; index < count; index++) {
            String what = "lock path's segment " + (index + 1);
            checked[index] = name(what, Objects.requireNonNull(segments[index], what));
        }
        return List.of(checked);
    }

    /** Each name once, in the order in which every client takes them. */
    public static SortedSet<String> names(Collection<String> names) {
        SortedSet<String> sorted = new TreeSet<>();
        for (String name : Objects.requireNonNull(names, "names")) {
            if (sorted.add(name(name)) && sorted.size() > MAX_NAMES) {
                throw new IllegalArgumentException("A multi-name lock has at most 1,000 different names, but was given "
                        + names.size() + ". For more, lock a LockPath above them.");
            }
        }
        if (sorted.isEmpty()) {
            throw new IllegalArgumentException("A multi-name lock needs at least one name, but was given none.");
        }
        return sorted;
    }

    /**
     * An unclosed hash tag would extend into the rest of each key, and put a lock in another cluster slot than its
     * helper keys.
     */
    public static String keyPrefix(String prefix) {
        utf8("key prefix", Objects.requireNonNull(prefix, "keyPrefix"), MAX_PREFIX_BYTES);
        int open = prefix.indexOf('{');
        if (open >= 0 && prefix.indexOf('}', open) <= open + 1) {
            throw new IllegalArgumentException("The key prefix " + Text.quote(prefix)
                    + " has an empty or unclosed hash tag. Complete it, as in \"{app}:\", or leave out the braces.");
        }
        return prefix;
    }

    public static int permits(int permits) {
        if (permits < 1 || permits > MAX_PERMITS) {
            throw new IllegalArgumentException("A semaphore has 1 to 10,000 permits, but was given " + permits + ".");
        }
        return permits;
    }

    public static Duration lease(Duration lease) {
        return within("lease", lease, LONGEST_LEASE, "from 10 ms to 30 days").truncatedTo(ChronoUnit.MILLIS);
    }

    public static Duration minHold(Duration minHold) {
        if (!Objects.requireNonNull(minHold, "minimum hold").isZero()
                && (minHold.compareTo(SHORTEST_MIN_HOLD) < 0 || minHold.compareTo(LONGEST_LEASE) > 0)) {
            throw new IllegalArgumentException(
                    "The minimum hold must be zero, or from 100 ms to 30 days, but is " + minHold + ".");
        }
        return minHold;
    }

    public static Duration maxHold(Duration maxHold) {
        return within("maximum hold", maxHold, ChronoUnit.FOREVER.getDuration(), "at least 10 ms");
    }

    public static Duration commandTimeout(Duration timeout) {
        return within("command timeout", timeout, LONGEST_COMMAND, "from 10 ms to 10 minutes");
    }

    public static Duration recoveryGrace(Duration grace) {
        return Objects.requireNonNull(grace, "recovery grace").isZero()
                ? grace
                : within("recovery grace", grace, LONGEST_LEASE, "zero, or from 10 ms to 30 days");
    }

    public static Duration notNegative(String what, Duration duration) {
        if (Objects.requireNonNull(duration, what).isNegative()) {
            throw new IllegalArgumentException("The " + what + " must not be negative, but is " + duration + ".");
        }
        return duration;
    }

    public static void masterCount(int count) {
        if (count < 3 || count % 2 == 0) {
            throw new IllegalArgumentException(
                    "Redlock needs an odd number of masters, at least 3, but got " + count + ".");
        }
    }

    private static String name(String what, String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("The " + what + " is empty.");
        }
        return utf8(what, text, MAX_NAME_BYTES);
    }

    private static Duration within(String what, Duration duration, Duration longest, String range) {
        if (Objects.requireNonNull(duration, what).compareTo(SHORTEST) < 0 || duration.compareTo(longest) > 0) {
            throw new IllegalArgumentException("The " + what + " must be " + range + ", but is " + duration + ".");
        }
        return duration;
    }

    /** Refuses unpaired surrogates, because an encoder turns each into "?", and different names would share one key. */
    private static String utf8(String what, String text, int maxBytes) {
        int bytes = 0;
        for (int at = 0; at < text.length(); ) {
            int point = text.codePointAt(at);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new IllegalArgumentException("The " + what + " " + Text.quote(text)
                        + " is not valid Unicode: it has an unpaired surrogate at index " + at + ".");
            }
            bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
            if (bytes > maxBytes) {
                throw new IllegalArgumentException("The " + what + " " + Text.quote(text)
                        + " is too long: the limit is " + maxBytes + " bytes of UTF-8.");
            }
            at += Character.charCount(point);
        }
        return text;
    }
}
