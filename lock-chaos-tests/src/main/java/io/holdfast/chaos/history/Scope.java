package io.holdfast.chaos.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/**
 * What a call asks for, if that is more than one plain lock. Two holds conflict if a path of one begins a path of the
 * other, unless both are shared. A permit is shared only with other permits, and with readers below.
 *
 * @param paths each from its root down; a name is a path of one segment
 * @param permits how many the semaphore has, or 0 for any other kind of lock
 */
public record Scope(
        List<List<String>> paths,
        boolean shared,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) int permits) {
    public Scope {
        paths = paths.stream().map(List::copyOf).toList();
    }

    public Scope(List<List<String>> paths, boolean shared) {
        this(paths, shared, 0);
    }

    public static Scope permitOf(String name, int permits) {
        return new Scope(List.of(List.of(name)), true, permits);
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
