package io.holdfast.internal.protocol;

import io.holdfast.LockMode;
import java.util.regex.Pattern;

/** How the scripts, and the stored format, spell the modes. A mode has only letters, so a permit's digits are A to J. */
final class ModeNames {
    private static final Pattern PERMIT = Pattern.compile("p[B-J][A-J]{0,8}");

    private ModeNames() {}

    /** The number of permits matters only for {@link LockMode#PERMIT}. */
    static String of(LockMode mode, int permits) {
        return switch (mode) {
            case EXCLUSIVE -> "x";
            case SHARED -> "s";
            case INTENT_EXCLUSIVE -> "ix";
            case INTENT_SHARED -> "is";
            case PERMIT -> "p" + shift(Integer.toString(permits), 'A' - '0');
        };
    }

    /** A mode of a later release counts as exclusive. */
    static LockMode parse(String word) {
        int permits = permitsIn(word);
        for (LockMode mode : LockMode.values()) {
            if (of(mode, permits).equals(word) && (mode != LockMode.PERMIT || permits > 0)) {
                return mode;
            }
        }
        return LockMode.EXCLUSIVE;
    }

    /** Zero unless the word is a permit's. */
    static int permitsIn(String word) {
        return PERMIT.matcher(word).matches() ? Integer.parseInt(shift(word.substring(1), '0' - 'A')) : 0;
    }

    private static String shift(String text, int distance) {
        StringBuilder shifted = new StringBuilder();
        text.chars().forEach(each -> shifted.append((char) (each + distance)));
        return shifted.toString();
    }
}
