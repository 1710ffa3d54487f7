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
        GRANTED("granted "),
        BUSY("busy "),
        /** A Redlock master that restarted too recently to vote. */
        YOUNG("young "),
        /** A semaphore that is in use with another number of permits. */
        OTHER_PERMITS("permits ");

        private static final Kind[] ALL = values();

        private final String word;

        Kind(String word) {
            this.word = word;
        }

        private static Kind startingWord(String answer) {
            for (Kind kind : ALL) {
                if (answer.startsWith(kind.word)) {
                    return kind;
                }
            }
            throw new IllegalArgumentException(answer);
        }
    }

    /** A refusal that needed no script. */
    static AcquireResult busy(@Nullable LockHolder holder) {
        return new AcquireResult(Kind.BUSY, -1, 0, ServerInfo.NOT_REPORTED, holder);
    }

    static AcquireResult parse(String text) {
        int lineEnd = endOf(text, '\n', 0, text.length());
        LockHolder holder = lineEnd == text.length() ? null : parseHolder(text.substring(lineEnd + 1));
        Kind kind = Kind.startingWord(text);
        int valueEnd = endOf(text, ' ', kind.word.length(), lineEnd);
        long value = Long.parseLong(text, kind.word.length(), valueEnd, 10);
        if (kind == Kind.GRANTED && value + LockSpec.SPARE_TOKENS >= TOKEN_LIMIT) {
            throw new IllegalArgumentException("the token counter has passed 2^53");
        }
        if (valueEnd == lineEnd) {
            return new AcquireResult(kind, value, 0, ServerInfo.NOT_REPORTED, holder);
        }
        int timeEnd = endOf(text, ' ', valueEnd + 1, lineEnd);
        return new AcquireResult(
                kind,
                value,
                Long.parseLong(text, valueEnd + 1, timeEnd, 10),
                text.substring(timeEnd + 1, lineEnd),
                holder);
    }

    private static int endOf(String text, char separator, int from, int limit) {
        int at = text.indexOf(separator, from);
        return at < 0 ? limit : Math.min(at, limit);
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
