package io.holdfast.bench.operator.locks;

import io.holdfast.LockPath;
import io.holdfast.bench.operator.BadTarget;
import io.holdfast.bench.operator.Escapes;
import io.holdfast.bench.operator.Json;
import io.holdfast.bench.operator.Raw;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The name of a lock, or the segments of a path. Others than Holdfast may have written it, so it can be any bytes. */
record LockName(List<Raw> segments) implements Comparable<LockName> {
    private static final String BETWEEN = "\377";

    static LockName ofStoredPath(String bytes) {
        return new LockName(
                Arrays.stream(bytes.split(BETWEEN, -1)).map(Raw::new).toList());
    }

    static LockName of(LockPath path) {
        return new LockName(path.segments().stream().map(Raw::ofText).toList());
    }

    /**
     * What someone who typed this can mean: a {@link #label()} of a name or of a path, or a name letter for letter. The
     * token tells them apart.
     */
    static List<LockPath> readings(String typed) {
        List<LockPath> paths = new ArrayList<>();
        List<String> refusals = new ArrayList<>();
        List<String> split = List.of(typed.split("/", -1));
        Stream.of(
                        List.of(Escapes.read(typed)),
                        split.stream().map(Escapes::read).toList(),
                        List.of(Raw.ofText(typed)),
                        split.stream().map(Raw::ofText).toList(),
                        List.of(Escapes.read(typed.strip())))
                .distinct()
                .filter(segments -> segments.stream().allMatch(Raw::isUtf8))
                .forEach(segments -> {
                    try {
                        paths.add(LockPath.of(segments.stream().map(Raw::text).toArray(String[]::new)));
                    } catch (IllegalArgumentException pastALimit) {
                        refusals.add(String.valueOf(pastALimit.getMessage()));
                    }
                });
        if (paths.isEmpty()) {
            throw new BadTarget(refusals.get(0));
        }
        return paths;
    }

    boolean isPath() {
        return segments.size() > 1;
    }

    /** As it stands in the keys of its helpers. */
    String stored() {
        return joined(BETWEEN);
    }

    /** One harmless word, which {@link #readings} takes back. */
    String label() {
        String label = segments.stream()
                .map(Escapes::show)
                .map(segment -> isPath() ? segment.replace("/", "\\x2f") : segment)
                .collect(Collectors.joining("/"));
        if (label.startsWith("-")) {
            // It would be taken for an option.
            return "\\x2d" + label.substring(1);
        }
        return label.isEmpty() ? "''" : label;
    }

    Json addTo(Json json) {
        return json.with("name", new Raw(joined("/")))
                .with("path", segments.stream().map(Raw::text).toList())
                .with("label", label());
    }

    /** A path comes straight after its parent. */
    @Override
    public int compareTo(LockName other) {
        for (int at = 0; at < Math.min(segments.size(), other.segments.size()); at++) {
            int order =
                    segments.get(at).bytes().compareTo(other.segments.get(at).bytes());
            if (order != 0) {
                return order;
            }
        }
        return segments.size() - other.segments.size();
    }

    private String joined(String separator) {
        return segments.stream().map(Raw::bytes).collect(Collectors.joining(separator));
    }
}
