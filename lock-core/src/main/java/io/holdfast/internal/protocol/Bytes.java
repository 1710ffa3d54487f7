package io.holdfast.internal.protocol;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Encodes keys and arguments. An array may be shared, so nobody writes to one. */
final class Bytes {
    static final byte[] NONE = new byte[0];

    private static final byte[][] SMALL = IntStream.range(0, 32)
            .mapToObj(small -> of(Integer.toString(small)))
            .toArray(byte[][]::new);

    private Bytes() {}

    static byte[] of(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static byte[] of(long number) {
        return number >= 0 && number < SMALL.length ? SMALL[(int) number] : of(Long.toString(number));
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
