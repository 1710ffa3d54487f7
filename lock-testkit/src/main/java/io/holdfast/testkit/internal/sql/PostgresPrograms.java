package io.holdfast.testkit.internal.sql;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** PostgreSQL's programs on this machine, and how to run them. */
public record PostgresPrograms(Path folder) {
    private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

    /** PostgreSQL refuses to run as root. */
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private static final int NOBODY = 65_534;

    /** Looks on the PATH, and then where Debian puts them. Throws with advice if there are none. */
    public static PostgresPrograms find() throws IOException {
        Stream<Path> onPath = Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(Path::of);
        try (Stream<Path> debian = Files.isDirectory(DEBIAN_VERSIONS) ? Files.list(DEBIAN_VERSIONS) : Stream.empty()) {
            return Stream.concat(
                            onPath, debian.sorted(Comparator.reverseOrder()).map(each -> each.resolve("bin")))
                    .filter(each ->
                            Files.isExecutable(each.resolve("initdb")) && Files.isExecutable(each.resolve("postgres")))
                    .findFirst()
                    .map(each -> new PostgresPrograms(each.toAbsolutePath()))
                    .orElseThrow(() -> new IOException("Install the package postgresql from apt, conda-forge or"
                            + " Homebrew, and have its initdb on the PATH."));
        }
    }

    /** Lets the programs use a file or directory that this JVM has made. */
    public void grantAccess(Path path) throws IOException {
        if (ROOT) {
            Files.setAttribute(path, "unix:uid", NOBODY);
        }
    }

    public List<String> command(String program, String... arguments) {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            // Unlike su, setpriv becomes the program, so signals reach it.
            command.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
        }
        command.add(folder.resolve(program).toString());
        command.addAll(List.of(arguments));
        return command;
    }
}
