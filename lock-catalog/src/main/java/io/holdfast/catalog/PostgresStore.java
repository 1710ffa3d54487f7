package io.holdfast.catalog;

import io.holdfast.candidates.Store;
import io.holdfast.testkit.internal.sql.PostgresPrograms;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.ds.PGSimpleDataSource;

/** One PostgreSQL server with its default durability, and a sequence for tokens. */
final class PostgresStore implements Store {
    private static final String USER = "holdfast";
    private static final String DATABASE = "postgres";

    /** The first with {@code idle_session_timeout}. */
    private static final int OLDEST_VERSION = 14;

    /** Each holder and each waiter needs a connection, and a benchmark has up to 1,024 threads. */
    static final int MAX_CONNECTIONS = 1200;

    static PGSimpleDataSource dataSource(String address) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl("jdbc:postgresql://" + address + "/" + DATABASE);
        source.setUser(USER);
        return source;
    }

    @Override
    public String name() {
        return "PostgreSQL";
    }

    @Override
    public String version() throws IOException, InterruptedException {
        String version = Programs.versionFrom(PostgresPrograms.find().command("postgres", "--version"));
        if (Integer.parseInt(version.split("\\.", 2)[0]) < OLDEST_VERSION) {
            throw new IOException("Version " + version + " cannot end an idle session. Install 14 or later.");
        }
        return version;
    }

    @Override
    public String durability() {
        return "Nothing of the lock, which lives in memory and ends with a restart. The sequence of tokens is synced"
                + " to the write-ahead log, 32 values ahead.";
    }

    @Override
    public List<String> prepare(Node node, List<Node> all) throws IOException, InterruptedException {
        PostgresPrograms programs = PostgresPrograms.find();
        programs.grantAccess(node.directory());
        runIn(
                node,
                programs.command(
                        "initdb",
                        "--pgdata=data",
                        "--username=" + USER,
                        "--auth=trust",
                        "--encoding=UTF8",
                        "--locale=C",
                        "--no-sync"),
                "");
        runIn(node, programs.command("postgres", "--single", "-Ddata", DATABASE), "CREATE SEQUENCE lock_tokens\n");
        return programs.command(
                "postgres",
                "-Ddata",
                "--listen_addresses=" + HOST,
                "--port=" + node.port(),
                "--unix_socket_directories=",
                // These files lie in the node's directory, so a kill leaves nothing elsewhere.
                "--dynamic_shared_memory_type=mmap",
                "--max_connections=" + MAX_CONNECTIONS);
    }

    @Override
    public Role role(Node node) throws IOException {
        PGSimpleDataSource source = dataSource(HOST + ":" + node.port());
        source.setSocketTimeout(2);
        try {
            source.getConnection().close();
            return Role.LEADER;
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }

    /** Unlike a kill, this lets the server remove its shared memory. */
    @Override
    public String stopSignal() {
        return "QUIT";
    }

    private static void runIn(Node node, List<String> command, String input) throws IOException, InterruptedException {
        Programs.run(new ProcessBuilder(command).directory(node.directory().toFile()), input);
    }
}
