package io.holdfast.internal.protocol;

import io.holdfast.LockMode;
import io.holdfast.spi.Precedence;

/** How the scripts, and the stored format, spell the modes. */
final class ModeWords {
    private ModeWords() {}

    static String of(LockMode mode) {
        return switch (mode) {
            case EXCLUSIVE -> "x";
            case SHARED -> "s";
            case INTENT_EXCLUSIVE -> "ix";
            case INTENT_SHARED -> "is";
        };
    }

    static String of(LockMode mode, Precedence precedence) {
        return switch (precedence) {
            case USUAL -> of(mode);
            case FAIR -> of(mode) + " fair";
            case AHEAD -> of(mode) + " ahead";
        };
    }

    /** A mode of a later release counts as exclusive. */
    static LockMode parse(String word) {
        for (LockMode mode : LockMode.values()) {
            if (of(mode).equals(word)) {
                return mode;
            }
        }
        return LockMode.EXCLUSIVE;
    }
}
