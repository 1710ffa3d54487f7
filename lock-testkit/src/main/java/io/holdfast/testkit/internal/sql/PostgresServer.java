package io.holdfast.testkit.internal.sql;

import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.Port;
import io.holdfast.testkit.internal.Workspace;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * One real PostgreSQL on a free loopback port. It is stopped and its files are removed on {@link #close}, or else when this
 * JVM ends, however that happens.
 */
public final class PostgresServer implements AutoCloseable {
    private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");
    private static final String USER = "holdfast";

    /** PostgreSQL refuses to run as root. */
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private static final int NOBODY = 65_534;

    private final Path folder = findPrograms();
    private final String password = UUID.randomUUID().toString();
    private final AtomicInteger databases = new AtomicInteger();
    private final Workspace workspace = new Workspace();
    private final Port port = Port.reserve();
    private final ServerPrograms programs = new ServerPrograms(workspace);
    private final Process server;

    private PostgresServer() throws IOException {
        try {
            initialize();
            server = launch();
        } catch (IOException | RuntimeException failure) {
            workspace.close();
            port.close();
            throw failure;
        }
    }

    /**
     * Starts a server and waits until it answers.
     *
     * @throws IllegalStateException if PostgreSQL is not installed, or does not start
     */
    public static PostgresServer start() {
        try {
            return Port.retryingIfTaken(PostgresServer::create);
        } catch (UncheckedIOException failure) {
            throw new IllegalStateException("PostgreSQL could not be started: " + failure.getMessage(), failure);
        }
    }

    /** A new, empty database on a server that all tests of this JVM share. */
    public static Database sharedDatabase() {
        return Shared.SERVER.createDatabase();
    }

    public Database createDatabase() {
        String name = "test" + databases.incrementAndGet();
        database("postgres").execute("CREATE DATABASE " + name);
        return database(name);
    }

    @Override
    public void close() {
        // Unlike a kill, this lets the server remove its shared memory.
        workspace.signal("QUIT");
        Poll.until("PostgreSQL to end.", () -> !server.isAlive());
        workspace.close();
        port.close();
    }

    private static PostgresServer create() {
        try {
            return new PostgresServer();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Database database(String name) {
        return new Database("jdbc:postgresql://%s:%d/%s?user=%s&password=%s"
                .formatted(Loopback.HOST, port.number(), name, USER, password));
    }

    private void initialize() throws IOException {
        Files.writeString(workspace.directory().resolve("password"), password);
        if (ROOT) {
            Files.setAttribute(workspace.directory(), "unix:uid", NOBODY);
            Files.setAttribute(workspace.directory().resolve("password"), "unix:uid", NOBODY);
        }
        Process initdb = run(
                "initdb",
                "--pgdata=data",
                "--username=" + USER,
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync");
        programs.awaitSuccess("initdb", initdb);
    }

    private Process launch() throws IOException {
        Process postgres = run(
                "postgres",
                "-Ddata",
                "--listen_addresses=" + Loopback.HOST,
                "--port=" + port.number(),
                "--unix_socket_directories=",
                "--dynamic_shared_memory_type=mmap",
                "--shared_buffers=16MB",
                "--max_connections=200",
                "--fsync=off");
        programs.awaitReady("PostgreSQL", postgres, "ready to accept connections", port);
        return postgres;
    }

    private Process run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            // Unlike su, setpriv becomes the program, so signals reach it.
            command.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
        }
        command.add(folder.resolve(program).toString());
        command.addAll(List.of(arguments));
        return programs.start(command);
    }

    private static Path findPrograms() throws IOException {
        Stream<Path> onPath = Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(Path::of);
        try (Stream<Path> debian = Files.isDirectory(DEBIAN_VERSIONS) ? Files.list(DEBIAN_VERSIONS) : Stream.empty()) {
            return Stream.concat(
                            onPath, debian.sorted(Comparator.reverseOrder()).map(each -> each.resolve("bin")))
                    .filter(each ->
                            Files.isExecutable(each.resolve("initdb")) && Files.isExecutable(each.resolve("postgres")))
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException("These tests need PostgreSQL. Install the package "
                            + "postgresql from apt, conda-forge or Homebrew, and have its initdb on the PATH."))
                    .toAbsolutePath();
        }
    }

    private static final class Shared {
        static final PostgresServer SERVER = start();

        static {
            Runtime.getRuntime().addShutdownHook(new Thread(SERVER::close, "postgres-clean-up"));
        }
    }
}
