package io.holdfast.bench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.candidates.Candidate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Packs the locks in {@code src/test/added}, which are on no class path, so that a JVM finds them only in the jar. */
final class LockJars {
    private static final String SERVICE = "META-INF/services/" + Candidate.class.getName();

    private final Path folder;
    private final Path classes;

    LockJars(Path temp) throws IOException {
        folder = Files.createDirectories(temp.resolve("our locks"));
        classes = Files.createDirectories(temp.resolve("classes"));
        String[] arguments = {
            "-proc:none",
            "-d",
            classes.toString(),
            "src/test/added/Locks.java",
            "src/test/added/SocketLocks.java",
            "src/test/added/NameServer.java",
            "src/test/added/HostAndPort.java"
        };
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
    }

    /** With no service entry if no lock is named. */
    Path of(String name, String... locks) throws IOException {
        return of(name, UnaryOperator.identity(), locks);
    }

    /** Has no class of its own: they all come from the jar that its manifest names. */
    Path thin(String name, String classPath, String lock) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, classPath);
        Path jar = folder.resolve(name);
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            out.putNextEntry(new JarEntry(SERVICE));
            out.write(("team.Locks$" + lock).getBytes(UTF_8));
        }
        return jar;
    }

    /** Has the folder in which Spring Boot's plugin puts an application's classes. */
    Path repackagedByBoot(String name) throws IOException {
        Path jar = folder.resolve(name);
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry("BOOT-INF/classes/"));
        }
        return jar;
    }

    Path of(String name, UnaryOperator<byte[]> eachClass, String... locks) throws IOException {
        Path jar = folder.resolve(name);
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                Stream<Path> files = Files.walk(classes)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                out.putNextEntry(new JarEntry(classes.relativize(file).toString()));
                out.write(eachClass.apply(Files.readAllBytes(file)));
            }
            if (locks.length > 0) {
                out.putNextEntry(new JarEntry(SERVICE));
                out.write(Arrays.stream(locks)
                        .map(lock -> lock.isEmpty() ? "" : "team.Locks$" + lock)
                        .collect(Collectors.joining("\r\n"))
                        .getBytes(UTF_8));
            }
        }
        return jar;
    }
}
