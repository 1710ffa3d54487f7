package io.holdfast.chaos.history;

import java.util.List;

/**
 * What a call asks for, if that is more than one plain lock. Two holds conflict if a path of one begins a path of the
 * other, unless both are shared.
 *
 * @param paths each from its root down; a name is a path of one segment
 */
public record Scope(List<List<String>> paths, boolean shared) {
    public Scope {
        paths = paths.stream().map(List::copyOf).toList();
    }

    public static Scope writing(List<String> path) {
        return new Scope(List.of(path), false);
    }

    public static Scope reading(List<String> path) {
        return new Scope(List.of(path), true);
    }

    public static Scope allOf(List<String> names) {
        return new Scope(names.stream().map(List::of).toList(), false);
    }
}
