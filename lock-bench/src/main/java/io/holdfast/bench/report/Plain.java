package io.holdfast.bench.report;

import java.util.regex.Pattern;

/** Keeps text that came from a run, such as a candidate's error message, from acting as anything but text. */
public final class Plain {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+");
    private static final Pattern MARKUP = Pattern.compile("[\\\\`*_\\[\\]<>|&~#$@]|:(?=//)|(?<=www)\\.");

    private Plain() {}

    /** One line that cannot steer a terminal. */
    public static String line(String text) {
        return CONTROL.matcher(text).replaceAll(" ");
    }

    /** For use within a line of Markdown, or in a table's cell. */
    static String markdown(String text) {
        return MARKUP.matcher(line(text)).replaceAll("\\\\$0");
    }
}
