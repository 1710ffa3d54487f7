package io.holdfast.bench.cli;

import java.nio.file.Path;

/** The paths of the command line. */
final class TypedPaths {
    private TypedPaths() {}

    /** A shell leaves the tilde of {@code --out=~/x} alone. */
    static Path of(String typed) {
        return typed.startsWith("~/") ? Path.of(System.getProperty("user.home"), typed.substring(2)) : Path.of(typed);
    }

    /** For results: from the current folder, or the file's name alone if it lies outside. */
    static String published(Path file) {
        Path here = Path.of("").toAbsolutePath();
        Path whole = file.toAbsolutePath().normalize();
        return String.valueOf(whole.startsWith(here) ? here.relativize(whole) : whole.getFileName());
    }
}
