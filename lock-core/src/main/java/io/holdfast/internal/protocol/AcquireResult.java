package io.holdfast.internal.protocol;

import io.holdfast.LockHolder;
import io.holdfast.internal.node.ServerInfo;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one master says to a request for a lock.
 *
 * @param value the token if granted; if busy, the milliseconds left or -1; if young, the seconds until it may vote;
 *     else the number of permits in use
 * @param micros a Redlock master's time, else 0
 * @param runId a Redlock master's run id, or {@link ServerInfo#NOT_REPORTED}
 * @param holder if busy, one who holds the lock, where that is known
 */
public record AcquireResult(
        Kind kind,
        long value,
        long micros,
        String runId,
        @Nullable LockHolder holder) {
    private static final long TOKEN_LIMIT = 1L << 53;

    /** The answers. */
    public enum Kind {
        GRANTED,
        BUSY,
        /** A Redlock master that restarted too recently to vote. */
        YOUNG,
        /** A semaphore that is in use with another number of permits. */
        OTHER_PERMITS
    }

    /** A refusal that needed no script. */
    static AcquireResult busy(@Nullable LockHolder holder) {
        return new AcquireResult(Kind.BUSY, -1, 0, ServerInfo.NOT_REPORTED, holder);
    }

    static AcquireResult parse(String text) {
        int lineEnd = text.indexOf('\n');
        String[] words = (lineEnd < 0 ? text : text.substring(0, lineEnd)).split(" ", -1);
        LockHolder holder = lineEnd < 0 ? null : parseHolder(text.substring(lineEnd + 1));
        Kind kind = switch (words[0]) {
            case "granted" -> Kind.GRANTED;
            case "busy" -> Kind.BUSY;
            case "young" -> Kind.YOUNG;
            case "permits" -> Kind.OTHER_PERMITS;
            default -> throw new IllegalArgumentException(text);
        };
        long value = Long.parseLong(words[1]);
        if (kind == Kind.GRANTED && value + LockSpec.SPARE_TOKENS >= TOKEN_LIMIT) {
            throw new IllegalArgumentException("the token counter has passed 2^53");
        }
        return words.length > 2
                ? new AcquireResult(kind, value, Long.parseLong(words[2]), words[3], holder)
                : new AcquireResult(kind, value, 0, ServerInfo.NOT_REPORTED, holder);
    }

    private static LockHolder parseHolder(String line) {
        String[] words = line.split(" ", 3);
        return HolderText.holder(
                words[2], Long.parseLong(words[0]), Duration.of(Long.parseLong(words[1]), ChronoUnit.MICROS));
    }

    public boolean isGranted() {
        return kind == Kind.GRANTED;
    }

    public boolean isBusy() {
        return kind == Kind.BUSY;
    }

    /**
     * When a refused owner asks again by itself: at once if the holder's lease has no time left. Otherwise the delay is
     * only a fallback, because {@link WaitGroups} and the master's messages wake the owner through its listener.
     */
    public Duration retryAfter() {
        return value == 0 ? Duration.ofMillis(1) : Duration.ofHours(1);
    }
}
