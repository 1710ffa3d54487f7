package io.holdfast.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.LockHolder;
import io.holdfast.internal.util.ThisProcess;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The end of a holder's field: {@code pid@host}, which may go on with {@code thread=<name>} and then {@code trace=<id>}. Those two are
 * URL-encoded, so that whatever a user has called a thread is one word of ASCII in Redis.
 */
public record HolderText(
        String process, @Nullable String thread, @Nullable String traceId) {
    private static final String THREAD = " thread=";
    private static final String TRACE = " trace=";

    public static HolderText parse(String text) {
        int thread = text.indexOf(THREAD);
        return thread < 0
                ? new HolderText(text, null, null)
                : new HolderText(text.substring(0, thread), word(text, THREAD), word(text, TRACE));
    }

    /** With the token 0, the text is the field of a holder that is not a Holdfast client. */
    static LockHolder holder(String text, long token, Duration age) {
        HolderText parsed = token == 0 ? new HolderText(text, null, null) : parse(text);
        return new LockHolder(parsed.process, token, age, parsed.thread, parsed.traceId);
    }

    static byte[] ofThisProcess(String thread, @Nullable String traceId) {
        return Bytes.of(ThisProcess.NAME
                + THREAD
                + URLEncoder.encode(thread, UTF_8)
                + (traceId == null ? "" : TRACE + URLEncoder.encode(traceId, UTF_8)));
    }

    private static @Nullable String word(String text, String label) {
        int start = text.indexOf(label);
        if (start < 0) {
            return null;
        }
        String word = text.substring(start + label.length()).split(" ", 2)[0];
        try {
            return URLDecoder.decode(word, UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return word;
        }
    }
}
