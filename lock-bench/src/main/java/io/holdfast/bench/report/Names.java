package io.holdfast.bench.report;

import java.util.List;

/** How the report calls a candidate where a reader may not know that {@code jedis} is one of ours. */
final class Names {
    /** The usual backend comes first. */
    static final List<String> OURS = List.of("jedis", "lettuce", "redisson-adapter", "jedis-fair", "lettuce-fair");

    private Names() {}

    static boolean isOurs(String candidate) {
        return OURS.contains(candidate);
    }

    static String of(String candidate) {
        return isOurs(candidate) ? "Holdfast " + candidate : candidate;
    }

    /** Such as "a, b and c". */
    static String list(List<String> words) {
        int last = words.size() - 1;
        return last < 1
                ? String.join("", words)
                : String.join(", ", words.subList(0, last)) + " and " + words.get(last);
    }
}
