package io.holdfast.internal.protocol;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Encodes keys and arguments. */
final class Bytes {
    static final byte[] NONE = new byte[0];

    private Bytes() {}

    static byte[] of(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static byte[] of(long number) {
        return of(Long.toString(number));
    }

    static byte[] join(byte[] first, byte[]... rest) {
        int length = first.length;
        for (byte[] part : rest) {
            length += part.length;
        }
        byte[] joined = Arrays.copyOf(first, length);
        int at = first.length;
        for (byte[] part : rest) {
            System.arraycopy(part, 0, joined, at, part.length);
            at += part.length;
        }
        return joined;
    }
}
