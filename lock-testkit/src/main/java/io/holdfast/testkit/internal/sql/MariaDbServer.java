package io.holdfast.testkit.internal.sql;

import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Port;
import io.holdfast.testkit.internal.Workspace;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** One real MariaDB on a free loopback port. It is stopped and its files are removed when this JVM ends, however that happens. */
public final class MariaDbServer {
    private static final String USER = "holdfast";

    private final Path program = find("mariadbd");
    private final Path installer = find("mariadb-install-db");
    private final String password = UUID.randomUUID().toString();
    private final AtomicInteger databases = new AtomicInteger();
    private final Workspace workspace = new Workspace();
    private final Port port = Port.reserve();
    private final ServerPrograms programs = new ServerPrograms(workspace);

    private MariaDbServer() throws IOException {
        try {
            programs.awaitSuccess("mariadb-install-db", run(installer, "--skip-test-db"));
            launch();
        } catch (IOException | RuntimeException failure) {
            workspace.close();
            port.close();
            throw failure;
        }
    }

    /**
     * A new, empty database on a server that all tests of this JVM share.
     *
     * @throws IllegalStateException if MariaDB is not installed, or does not start
     */
    public static Database sharedDatabase() {
        MariaDbServer server = Shared.SERVER;
        String name = "test" + server.databases.incrementAndGet();
        server.database("mysql").execute("CREATE DATABASE " + name);
        return server.database(name);
    }

    private static MariaDbServer create() {
        try {
            return new MariaDbServer();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Database database(String name) {
        return new Database("jdbc:mariadb://%s:%d/%s?allowMultiQueries=true&user=%s&password=%s"
                .formatted(Loopback.HOST, port.number(), name, USER, password));
    }

    private void launch() throws IOException {
        Path login = Files.writeString(
                workspace.directory().resolve("login.sql"),
                "GRANT ALL ON *.* TO %s IDENTIFIED BY '%s' WITH GRANT OPTION;%n".formatted(USER, password));
        Process server = run(
                program,
                "--bind-address=" + Loopback.HOST,
                "--port=" + port.number(),
                "--socket=server.sock",
                "--init-file=" + login,
                "--max-connections=200",
                "--innodb-flush-log-at-trx-commit=0");
        programs.awaitReady("MariaDB", server, "ready for connections", port);
    }

    private Process run(Path executable, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                executable.toString(),
                "--no-defaults",
                "--datadir=" + workspace.directory().resolve("data"),
                "--tmpdir=" + workspace.directory(),
                "--user=" + System.getProperty("user.name"),
                "--skip-name-resolve",
                "--innodb-buffer-pool-size=32M",
                "--innodb-log-file-size=8M"));
        command.addAll(List.of(arguments));
        return programs.start(command);
    }

    private static Path find(String name) {
        return Stream.of((System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, name).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException("These tests need MariaDB. Install mariadb-server-core and "
                                + "mariadb-client-core from apt, or mariadb from Homebrew, and have its " + name
                                + " on the PATH."));
    }

    private static final class Shared {
        static final MariaDbServer SERVER = Port.retryingIfTaken(MariaDbServer::create);
    }
}
