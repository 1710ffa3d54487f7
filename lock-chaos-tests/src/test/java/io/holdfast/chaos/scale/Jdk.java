package io.holdfast.chaos.scale;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An installed JDK, and its feature release. */
record Jdk(Path home, int release) {
    /** Names a JDK that lies in none of the usual places. */
    static final String VARIABLE = "JAVA_HOME_NEWEST";

    private static final Pattern VERSION = Pattern.compile("^JAVA_VERSION=\"(\\d+)", Pattern.MULTILINE);

    /** Among the running one and its neighbours, those in JAVA_HOME* variables, and those where installers put them. */
    static Optional<Jdk> newest() {
        Path running = Path.of(System.getProperty("java.home"));
        Path user = Path.of(System.getProperty("user.home"));
        Stream<Path> named = System.getenv().entrySet().stream()
                .filter(variable -> variable.getKey().startsWith("JAVA_HOME"))
                .map(Map.Entry::getValue)
                .map(Path::of);
        Stream<Path> installed = Stream.of(
                        running.resolve(".."),
                        Path.of("/usr/lib/jvm"),
                        Path.of("/Library/Java/JavaVirtualMachines"),
                        user.resolve("Library/Java/JavaVirtualMachines"),
                        user.resolve(".sdkman/candidates/java"),
                        user.resolve(".jdks"))
                .map(folder -> folder.toFile().listFiles())
                .filter(Objects::nonNull)
                .flatMap(Stream::of)
                .map(File::toPath);
        return Stream.concat(named, installed)
                .flatMap(home -> Stream.of(home, home.resolve("Contents/Home")))
                .flatMap(home -> at(home).stream())
                .max(Comparator.comparingInt(Jdk::release));
    }

    Path java() {
        return home.resolve("bin/java");
    }

    private static Optional<Jdk> at(Path home) {
        if (!Files.isReadable(home.resolve("release")) || !Files.isExecutable(home.resolve("bin/java"))) {
            return Optional.empty();
        }
        try {
            Matcher version = VERSION.matcher(Files.readString(home.resolve("release")));
            return version.find() ? Optional.of(new Jdk(home, Integer.parseInt(version.group(1)))) : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
