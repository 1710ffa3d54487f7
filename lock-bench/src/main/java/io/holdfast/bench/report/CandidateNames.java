package io.holdfast.bench.report;

import io.holdfast.cli.support.Escapes;
import java.util.List;

/** The report's names for the candidates, since a reader may not know that {@code jedis} is a Holdfast backend. */
final class CandidateNames {
    /** The usual backend comes first. */
    static final List<String> OURS = List.of("jedis", "lettuce", "redisson-adapter", "jedis-fair", "lettuce-fair");

    private static final List<String> HAND_ROLLED = List.of("v1", "setnx", "v2", "v3", "v4", "v4-pipelined");
    private static final String CONTROL = "no-lock";
    private static final int LONGEST_LABEL = 30;

    private CandidateNames() {}

    static boolean isOurs(String candidate) {
        return OURS.contains(candidate);
    }

    static boolean isHandRolled(String candidate) {
        return HAND_ROLLED.contains(candidate);
    }

    /** A rival, or a lock that the user added. */
    static boolean isLibrary(String candidate) {
        return !isOurs(candidate) && !isHandRolled(candidate) && !candidate.equals(CONTROL);
    }

    static String of(String candidate) {
        if (isOurs(candidate)) {
            return "Holdfast " + candidate;
        }
        return isHandRolled(candidate) ? "hand-rolled " + candidate : candidate;
    }

    /** One line that fits a chart's margin. */
    static String label(String name) {
        String line = Escapes.line(name);
        return line.codePointCount(0, line.length()) <= LONGEST_LABEL
                ? line
                : line.substring(0, line.offsetByCodePoints(0, LONGEST_LABEL - 1)) + "…";
    }

    /** Such as "a, b and c". */
    static String list(List<String> words) {
        int last = words.size() - 1;
        return last < 1
                ? String.join("", words)
                : String.join(", ", words.subList(0, last)) + " and " + words.get(last);
    }
}
