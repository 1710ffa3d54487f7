package io.holdfast.testkit;

import io.holdfast.internal.node.Slots;
import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.Port;
import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One real Redis process on a free loopback port, without persistence. It is killed and its files are removed on
 * {@link #close}, or else when this JVM ends, however that happens.
 */
public final class RedisServer implements AutoCloseable {
    private static final String CONFIG = "redis.conf";
    private static final List<String> DATA_DEFAULTS = List.of(
            "save \"\"",
            "appendonly no",
            // Replication starts at once, and leaves no snapshot behind for a restart to find.
            "repl-diskless-sync yes",
            "repl-diskless-sync-delay 0",
            "repl-diskless-load swapdb",
            "masteruser " + AdminClient.USER,
            "masterauth " + AdminClient.PASSWORD);
    private static final Set<RedisServer> OPEN = ConcurrentHashMap.newKeySet();

    static {
        // The janitors would do this a moment after the JVM has gone; the hook has it done before.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(RedisServer::close), "testkit-clean-up"));
    }

    private final Port port;
    private final @Nullable ServerTls tls;
    private final Workspace workspace;
    private final DataFiles data;
    private final List<String> arguments = new ArrayList<>();
    private final AdminClient admin;
    private volatile Launcher.@Nullable Running process;
    private volatile boolean frozen;
    private boolean closed;

    private RedisServer(Port port, @Nullable ServerTls tls, List<String> flags) throws IOException {
        this.port = port;
        this.tls = tls;
        this.workspace = new Workspace();
        this.data = new DataFiles(workspace.directory());
        this.admin = new AdminClient(port.number(), tls);
        arguments.add(file(CONFIG).toString());
        arguments.addAll(flags);
    }

    /**
     * Starts a server and waits until it answers.
     *
     * @param extraConfig whole lines of redis.conf, such as {@code "maxmemory 2mb"} or {@code "requirepass secret"}
     * @throws IllegalStateException if no Redis can be had, or it refuses the configuration
     */
    public static RedisServer start(String... extraConfig) {
        return startWith(null, extraConfig);
    }

    /** As {@link #start}, speaking only TLS. */
    public static RedisServer startTls(ServerTls tls, String... extraConfig) {
        return startWith(Objects.requireNonNull(tls, "tls"), extraConfig);
    }

    /** Starts a cluster of one node that owns every slot: one endpoint that refuses requests across slots. */
    public static RedisServer startOneNodeCluster(String... extraConfig) {
        RedisServer node = Port.retryingIfTaken(
                () -> startClusterNode(Port.reserveWithBus(), null, List.of(extraConfig), List.of()));
        try {
            Stream<Integer> slots = IntStream.range(0, Slots.COUNT).boxed();
            node.call(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray());
            Poll.until(
                    node + " to serve its slots.",
                    () -> String.valueOf(node.call("CLUSTER", "INFO")).contains("cluster_state:ok"));
            return node;
        } catch (RuntimeException e) {
            node.close();
            throw e;
        }
    }

    static RedisServer startWith(@Nullable ServerTls tls, String... extraConfig) {
        return Port.retryingIfTaken(() -> startOn(Port.reserve(), tls, extraConfig));
    }

    static RedisServer startOn(Port port, @Nullable ServerTls tls, String... extraConfig) {
        List<String> config = new ArrayList<>(DATA_DEFAULTS);
        config.addAll(List.of(extraConfig));
        return create(port, tls, config, List.of(), Map.of());
    }

    /** The table is the node's nodes.conf; with an empty one it knows only itself. */
    static RedisServer startClusterNode(
            Port port, @Nullable ServerTls tls, List<String> extraConfig, List<String> nodeTable) {
        List<String> config = new ArrayList<>(DATA_DEFAULTS);
        config.add("cluster-enabled yes");
        config.addAll(extraConfig);
        return create(port, tls, config, List.of(), Map.of("nodes.conf", nodeTable));
    }

    static RedisServer startSentinel(Port port, @Nullable ServerTls tls, List<String> config) {
        return create(port, tls, config, List.of("--sentinel"), Map.of());
    }

    private static RedisServer create(
            Port port,
            @Nullable ServerTls tls,
            List<String> config,
            List<String> flags,
            Map<String, List<String>> otherFiles) {
        RedisServer server;
        try {
            server = new RedisServer(port, tls, flags);
        } catch (IOException e) {
            port.close();
            throw new UncheckedIOException(e.getMessage(), e);
        }
        OPEN.add(server);
        try {
            server.configure(config);
            otherFiles.forEach(server::write);
            server.restart();
            return server;
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    public int port() {
        return port.number();
    }

    /** The address, with no login. */
    public String uri() {
        return withScheme(Loopback.uri(port()));
    }

    /** The address with a login; the user of {@code requirepass} is {@code default}. */
    public String uri(String user, String password) {
        return withScheme(Loopback.uri(port(), user, password));
    }

    /**
     * Runs one command with every permission, whatever has been done to the default user. Calls share a few
     * connections, so do not change a connection's state (SELECT, SUBSCRIBE, MULTI).
     *
     * @param command each a {@code byte[]}, or anything else as its {@code toString()} in UTF-8
     * @return a Long, a String, a List of these, or null
     * @throws RedisErrorException for an error reply
     * @throws UncheckedIOException if the server is killed, frozen or silent
     */
    public @Nullable Object call(Object... command) {
        return RespConnection.decode(callBytes(command));
    }

    /** Like {@link #call}, but bulk strings, in lists too, stay {@code byte[]}. */
    public @Nullable Object callBytes(Object... command) {
        try {
            if (!isResponsive()) {
                throw new IOException(frozen ? "it is frozen" : "it is not running");
            }
            return admin.call(command);
        } catch (IOException e) {
            throw new UncheckedIOException(this + " did not answer: " + e.getMessage(), e);
        }
    }

    /** {@link #call} for a command that answers with an integer. */
    public long callLong(Object... command) {
        return (Long) Objects.requireNonNull(call(command), "The reply was nil.");
    }

    /** {@link #call} for a command that answers with an array. */
    public List<?> callList(Object... command) {
        return (List<?>) Objects.requireNonNull(call(command), "The reply was nil.");
    }

    /** The fields of one section of INFO. */
    public Map<String, String> info(String section) {
        Map<String, String> fields = new LinkedHashMap<>();
        String.valueOf(call("INFO", section))
                .lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> fields.put(pair[0], pair[1]));
        return fields;
    }

    /**
     * Commands run since the last start, those inside scripts included, by lower-case name, such as {@code evalsha} or
     * {@code client|list}.
     */
    public Map<String, Long> commandCalls() {
        Map<String, Long> calls = new TreeMap<>();
        info("commandstats")
                .forEach((name, stats) -> calls.put(
                        name.substring("cmdstat_".length()),
                        Long.valueOf(stats.substring("calls=".length(), stats.indexOf(',')))));
        return calls;
    }

    /** Neither killed nor frozen. */
    public boolean isResponsive() {
        return process != null && !frozen;
    }

    /** Ends the process with SIGKILL, frozen or not. The port stays reserved for {@link #restart}. */
    public synchronized void kill() {
        Launcher.Running running = process;
        process = null;
        frozen = false;
        if (running != null) {
            running.kill();
        }
        admin.disconnect();
    }

    /**
     * Kills the server if it runs, and starts it on the same port: as of the last {@link #saveSnapshot}, or else with
     * what it has persisted, which by default is nothing. It keeps the role that Sentinel or the cluster last gave it, and loses settings made with CONFIG SET or ACL SETUSER since.
     */
    public synchronized void restart() {
        if (closed) {
            throw new IllegalStateException(this + " is closed.");
        }
        kill();
        try {
            Files.deleteIfExists(file("redis.pid"));
            data.restoreKeptSnapshot();
            Launcher.Running started = RedisSource.launcher().launch(workspace, arguments);
            process = started;
            Poll.until(() -> this + " to start:\n" + started.log(), () -> isReady(started));
        } catch (IOException e) {
            throw new UncheckedIOException(this + " could not be started: " + e.getMessage(), e);
        } catch (RuntimeException e) {
            kill();
            throw e;
        }
    }

    /** {@link #restart} as after the loss of its disk. */
    public synchronized void restartEmpty() {
        kill();
        try {
            data.deleteAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        restart();
    }

    /** Saves the data as it is now, for every later {@link #restart} to go back to. */
    public void saveSnapshot() {
        // Redis refuses SAVE while a snapshot of its own is under way.
        Poll.until(
                this + " to finish its snapshot.",
                () -> "0".equals(info("persistence").get("rdb_bgsave_in_progress")));
        call("SAVE");
        try {
            data.keepSnapshot();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Turns on {@code appendfsync always}, for every later {@link #restart} too. */
    public void syncEveryWrite() {
        call("CONFIG", "SET", "no-appendfsync-on-rewrite", "no");
        call("CONFIG", "SET", "appendfsync", "always");
        call("CONFIG", "SET", "appendonly", "yes");
        call("CONFIG", "REWRITE");
        Poll.until(this + " to begin its append-only file.", () -> {
            Map<String, String> state = info("persistence");
            return "0".equals(state.get("aof_rewrite_in_progress")) && "0".equals(state.get("aof_rewrite_scheduled"));
        });
    }

    /** The value of one setting; empty if this version of Redis has none of that name. */
    public Optional<String> config(String name) {
        List<?> pair = callList("CONFIG", "GET", name);
        return pair.isEmpty() ? Optional.empty() : Optional.of(String.valueOf(pair.get(1)));
    }

    /** Has a background snapshot fail, so that Redis refuses writes with MISCONF until {@link #saveSnapshot}. */
    public void failSnapshot() {
        try {
            // Redis cannot move a finished snapshot over a directory.
            Path obstacle = Files.createDirectory(file(DataFiles.SNAPSHOT));
            call("CONFIG", "SET", "save", "86400 1000000");
            call("BGSAVE");
            Poll.until(
                    this + " to fail its snapshot.",
                    () -> "err".equals(info("persistence").get("rdb_last_bgsave_status")));
            Files.delete(obstacle);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Stops the process with SIGSTOP. Connections stay open, and new ones are accepted, but nothing is answered. */
    public synchronized void freeze() {
        Launcher.Running running = process;
        if (running == null) {
            throw new IllegalStateException(this + " is not running.");
        }
        frozen = true;
        running.signal("STOP");
    }

    /** Lets a frozen server go on. Harmless on any other. */
    public synchronized void thaw() {
        Launcher.Running running = process;
        if (running != null && frozen) {
            running.signal("CONT");
            frozen = false;
        }
    }

    /** What the running process has logged; empty once it is killed. */
    public synchronized String log() {
        Launcher.Running running = process;
        return running == null ? "" : running.log();
    }

    @Override
    public synchronized void close() {
        closed = true;
        try (port;
                workspace) {
            kill();
        } finally {
            OPEN.remove(this);
        }
    }

    @Override
    public String toString() {
        return "Redis on port " + port();
    }

    @Nullable
    ServerTls tls() {
        return tls;
    }

    /** Has a replica acknowledge its master's stream now, and not at its next one-second tick. */
    void acknowledge() {
        try {
            admin.tell("REPLCONF", "GETACK", "*");
        } catch (IOException e) {
            throw new UncheckedIOException(this + " did not answer: " + e.getMessage(), e);
        }
    }

    private String withScheme(String plainUri) {
        return tls == null ? plainUri : plainUri.replaceFirst("^redis:", "rediss:");
    }

    private void configure(List<String> config) {
        List<String> lines = new ArrayList<>(List.of(
                "bind " + Loopback.HOST,
                "port " + port(),
                "pidfile redis.pid",
                "user " + AdminClient.USER + " on >" + AdminClient.PASSWORD + " ~* &* +@all"));
        if (tls != null) {
            try {
                lines.addAll(tls.install(workspace.directory(), port()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        lines.addAll(config);
        write(CONFIG, lines);
    }

    private void write(String name, List<String> lines) {
        try {
            Files.write(file(name), lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean isReady(Launcher.Running started) {
        if (!started.isAlive()) {
            String log = started.log();
            if (log.contains("already in use") || log.contains("Address in use")) {
                throw new Port.TakenException(port());
            }
            throw new IllegalStateException(this + " ended as it started:\n" + log.strip());
        }
        try {
            // Should a stranger hold the port, our process ends, and the branch above reports it.
            String ownConfig = workspace.directory().getFileName() + "/" + CONFIG;
            return Files.exists(file("redis.pid"))
                    && info("server").getOrDefault("config_file", "").endsWith(ownConfig)
                    && !"1".equals(info("persistence").get("loading"));
        } catch (UncheckedIOException | RedisErrorException notYet) {
            return false;
        }
    }

    private Path file(String name) {
        return workspace.directory().resolve(name);
    }
}
