package io.holdfast.testkit.internal.sql;

import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.Port;
import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One real PostgreSQL on a free loopback port. It is stopped and its files are removed on {@link #close}, or else when this
 * JVM ends, however that happens.
 */
public final class PostgresServer implements AutoCloseable {
    private static final String USER = "holdfast";

    private final PostgresPrograms installed = PostgresPrograms.find();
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
            throw new UncheckedIOException(failure.getMessage(), failure);
        }
    }

    private Database database(String name) {
        return new Database("jdbc:postgresql://%s:%d/%s?user=%s&password=%s"
                .formatted(Loopback.HOST, port.number(), name, USER, password));
    }

    private void initialize() throws IOException {
        Files.writeString(workspace.directory().resolve("password"), password);
        installed.grantAccess(workspace.directory());
        installed.grantAccess(workspace.directory().resolve("password"));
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
        return programs.start(installed.command(program, arguments));
    }

    private static final class Shared {
        static final PostgresServer SERVER = start();

        static {
            Runtime.getRuntime().addShutdownHook(new Thread(SERVER::close, "postgres-clean-up"));
        }
    }
}
