package io.holdfast.cli.locks;

import io.holdfast.LockMode;
import io.holdfast.cli.support.ByteString;
import io.holdfast.internal.protocol.HolderText;
import io.holdfast.internal.protocol.KeyFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One field of a lock's hash.
 *
 * @param permits how many the semaphore has, or 0 if the holder has no permit
 * @param token 0 for a holder that is not a Holdfast client, whose process and age are unknown too
 * @param process {@code pid@host}
 * @param thread null, like the trace id, until the holder has stored it
 * @param millisLeft {@link #FOREVER} without an expiry
 * @param masters on how many masters it was seen
 */
record Holder(
        ByteString owner,
        LockMode mode,
        int permits,
        long token,
        ByteString process,
        @Nullable String thread,
        @Nullable String traceId,
        long ageMillis,
        long millisLeft,
        int masters) {
    static final long FOREVER = Long.MAX_VALUE;

    private static final Pattern STORED = Pattern.compile("([a-zA-Z]+) (\\d{1,18}) (\\d{1,18}) (.*)", Pattern.DOTALL);
    private static final Pattern REDISSON = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}:.+");
    private static final Pattern PID = Pattern.compile("\\d{1,18}");

    /** Reads format 1. Any other field is an exclusive holder. */
    static Holder parse(ByteString field, ByteString value, long nowMicros, long millisLeft) {
        Matcher stored = STORED.matcher(value.bytes());
        if (!field.bytes().startsWith("hf1:") || !stored.matches()) {
            return new Holder(field, LockMode.EXCLUSIVE, 0, 0, new ByteString(""), null, null, 0, millisLeft, 1);
        }
        LockMode mode = KeyFormat.mode(stored.group(1));
        long age = Math.max(0, nowMicros - Long.parseLong(stored.group(3))) / 1000;
        HolderText text = HolderText.parse(stored.group(4));
        return new Holder(
                field,
                mode,
                KeyFormat.permits(stored.group(1)),
                Long.parseLong(stored.group(2)),
                new ByteString(text.process()),
                text.thread(),
                text.traceId(),
                age,
                millisLeft,
                1);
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

    ByteString host() {
        return new ByteString(process.bytes().substring(process.bytes().indexOf('@') + 1));
    }

    /** Null if it names none. */
    @Nullable
    Long pid() {
        String digits = process.bytes().substring(0, Math.max(0, process.bytes().indexOf('@')));
        return PID.matcher(digits).matches() ? Long.valueOf(digits) : null;
    }

    Holder withLife(long age, long left, int seenOn) {
        return new Holder(owner, mode, permits, token, process, thread, traceId, age, left, seenOn);
    }
}
