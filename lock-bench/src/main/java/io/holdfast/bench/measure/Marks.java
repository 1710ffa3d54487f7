package io.holdfast.bench.measure;

import java.security.SecureRandom;
import java.util.HexFormat;

/** The random words by which a run knows its keys on a server that others use too. */
public final class Marks {
    private static final SecureRandom RANDOM = new SecureRandom();

    private Marks() {}

    public static String fresh() {
        return HexFormat.of().toHexDigits(RANDOM.nextLong());
    }

    /** Keys are deleted by their mark, and a short one or a pattern would match those of others. */
    public static String require(String mark) {
        if (!mark.matches("[0-9a-f]{16}")) {
            throw new IllegalArgumentException("A run's mark has 16 hexadecimal digits.");
        }
        return mark;
    }

    /** For one cell, which must not meet what an earlier one left behind. */
    static String within(String run) {
        return run + "-" + HexFormat.of().toHexDigits(RANDOM.nextInt());
    }
}
