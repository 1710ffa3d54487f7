package io.holdfast.bench.operator.locks;

import io.holdfast.LockMode;
import io.holdfast.bench.operator.Raw;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One field of a lock's hash.
 *
 * @param token 0 for a holder that is not a Holdfast client, whose process and age are unknown too
 * @param process {@code pid@host}
 * @param millisLeft {@link #FOREVER} without an expiry
 * @param masters on how many masters it was seen
 */
record Holder(Raw owner, LockMode mode, long token, Raw process, long ageMillis, long millisLeft, int masters) {
    static final long FOREVER = Long.MAX_VALUE;

    private static final Pattern STORED = Pattern.compile("([a-zA-Z]+) (\\d{1,18}) (\\d{1,18}) (.*)", Pattern.DOTALL);
    private static final Pattern REDISSON = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}:.+");
    private static final Pattern PID = Pattern.compile("\\d{1,18}");

    /** Reads format 1. Any other field is an exclusive holder. */
    static Holder parse(Raw field, Raw value, long nowMicros, long millisLeft) {
        Matcher stored = STORED.matcher(value.bytes());
        if (!field.bytes().startsWith("hf1:") || !stored.matches()) {
            return new Holder(field, LockMode.EXCLUSIVE, 0, new Raw(""), 0, millisLeft, 1);
        }
        LockMode mode = switch (stored.group(1)) {
            case "s" -> LockMode.SHARED;
            case "ix" -> LockMode.INTENT_EXCLUSIVE;
            case "is" -> LockMode.INTENT_SHARED;
            default -> LockMode.EXCLUSIVE;
        };
        long age = Math.max(0, nowMicros - Long.parseLong(stored.group(3))) / 1000;
        return new Holder(field, mode, Long.parseLong(stored.group(2)), new Raw(stored.group(4)), age, millisLeft, 1);
    }

    static String nameOf(LockMode mode) {
        return mode.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    boolean isForeign() {
        return token == 0;
    }

    String client() {
        return !isForeign() ? "holdfast" : REDISSON.matcher(owner.bytes()).matches() ? "redisson" : "unknown";
    }

    Raw host() {
        return new Raw(process.bytes().substring(process.bytes().indexOf('@') + 1));
    }

    /** Null if it names none. */
    @Nullable
    Long pid() {
        String digits = process.bytes().substring(0, Math.max(0, process.bytes().indexOf('@')));
        return PID.matcher(digits).matches() ? Long.valueOf(digits) : null;
    }

    Holder withLife(long age, long left, int seenOn) {
        return new Holder(owner, mode, token, process, age, left, seenOn);
    }
}
