package io.holdfast.bench.diff;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One cell in both sets of results. */
record Pair<T>(T before, T after) {
    static <T> List<Pair<T>> match(List<T> before, List<T> after, Function<T, Object> key) {
        Map<Object, T> earlier = byKey(before, key);
        return after.stream()
                .filter(cell -> earlier.containsKey(key.apply(cell)))
                .map(cell -> new Pair<>(Objects.requireNonNull(earlier.get(key.apply(cell))), cell))
                .toList();
    }

    static <T> List<T> unmatched(List<T> cells, List<T> others, Function<T, Object> key) {
        Map<Object, T> known = byKey(others, key);
        return cells.stream()
                .filter(cell -> !known.containsKey(key.apply(cell)))
                .toList();
    }

    private static <T> Map<Object, T> byKey(List<T> cells, Function<T, Object> key) {
        return cells.stream().collect(Collectors.toMap(key, cell -> cell, (first, second) -> second));
    }
}
