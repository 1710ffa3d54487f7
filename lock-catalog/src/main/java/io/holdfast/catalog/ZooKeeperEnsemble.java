package io.holdfast.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.candidates.Settings;
import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.Port;
import io.holdfast.testkit.internal.Workspace;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Real ZooKeeper servers on loopback, each a child JVM on this JVM's class path. They and their files are gone after
 * {@link #close()}, or when this JVM ends in any way. They grant session timeouts from 200 ms to two minutes.
 */
public final class ZooKeeperEnsemble implements AutoCloseable {
    private static final String HOST = Loopback.HOST;
    private static final int PROBE_MILLIS = 1000;

    /** Short ticks, so that sessions expire on time and a silent leader is replaced after two seconds. */
    private static final String CONFIG = """
            tickTime=100
            initLimit=150
            syncLimit=20
            maxSessionTimeout=120000
            maxClientCnxns=0
            admin.enableServer=false
            4lw.commands.whitelist=srvr
            dataDir=./data
            """;

    private final List<Server> servers = new ArrayList<>();

    private ZooKeeperEnsemble() {}

    /** Starts one server, or three that elect a leader, and returns once all of them serve. */
    public static ZooKeeperEnsemble start(int size) {
        if (size != 1 && size != 3) {
            throw new IllegalArgumentException("A ZooKeeper ensemble has one server or three, not " + size + ".");
        }
        ZooKeeperEnsemble ensemble = new ZooKeeperEnsemble();
        try {
            ensemble.launch(size);
            return ensemble;
        } catch (IOException e) {
            ensemble.close();
            throw new UncheckedIOException(e);
        } catch (RuntimeException e) {
            ensemble.close();
            throw e;
        }
    }

    public List<Server> servers() {
        return List.copyOf(servers);
    }

    /** Default settings for the {@code zookeeper} candidate on these servers. */
    public Settings settings() {
        return Settings.ofZooKeeper(servers.stream().map(Server::address).toList());
    }

    /** Waits until a server that is neither killed nor frozen leads, and returns it. A lone server is its own leader. */
    public Server leader() {
        List<Server> leaders = new ArrayList<>();
        Poll.until(
                () -> "a ZooKeeper leader.",
                () -> leaders.addAll(servers.stream().filter(Server::leads).toList()));
        return leaders.get(0);
    }

    /** Waits until every server that is neither killed nor frozen serves clients, which takes a majority. */
    public void awaitServing() {
        servers.forEach(Server::awaitServing);
    }

    @Override
    public void close() {
        servers.forEach(Server::discard);
    }

    private void launch(int size) throws IOException {
        for (int id = 1; id <= size; id++) {
            servers.add(new Server(id));
        }
        String peers = size == 1 ? "" : servers.stream().map(Server::peerLine).collect(Collectors.joining());
        for (Server server : servers) {
            server.configure(peers);
            server.launch();
        }
        awaitServing();
    }

    /** One server, which keeps its ports and its data until the ensemble is closed. */
    public static final class Server {
        private final int id;
        private final Workspace workspace = new Workspace();
        private final Port clientPort = Port.reserve();
        private final Port quorumPort = Port.reserve();
        private final Port electionPort = Port.reserve();
        private volatile @Nullable Process process;
        private volatile boolean frozen;

        private Server(int id) throws IOException {
            this.id = id;
        }

        public int port() {
            return clientPort.number();
        }

        /** {@code host:port}. */
        public String address() {
            return HOST + ":" + port();
        }

        /** Sends SIGKILL, and returns once the process has gone. */
        public synchronized void kill() {
            Process running = process;
            if (running != null) {
                running.destroyForcibly();
                Poll.until(() -> "ZooKeeper at " + address() + " to end.", () -> !running.isAlive());
            }
            process = null;
            frozen = false;
        }

        /**
         * Kills the server if it runs, and starts it again on its data. Returns once it answers; to serve, it also
         * needs a majority: see {@link ZooKeeperEnsemble#awaitServing()}.
         */
        public synchronized void restart() {
            kill();
            try {
                launch();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            awaitStatus("");
        }

        /** Sends SIGSTOP. */
        public synchronized void freeze() {
            workspace.signal("STOP");
            frozen = true;
        }

        /** Sends SIGCONT. */
        public synchronized void thaw() {
            workspace.signal("CONT");
            frozen = false;
        }

        private String peerLine() {
            return "server." + id + "=" + HOST + ":" + quorumPort.number() + ":" + electionPort.number() + "\n";
        }

        private void configure(String peers) throws IOException {
            String own = "clientPortAddress=" + HOST + "\nclientPort=" + port() + "\n";
            Files.writeString(workspace.directory().resolve("zoo.cfg"), CONFIG + own + peers);
            Path data = Files.createDirectory(workspace.directory().resolve("data"));
            Files.writeString(data.resolve("myid"), id + "\n");
        }

        private void launch() throws IOException {
            // The child runs in another directory.
            String classPath = Pattern.compile(File.pathSeparator)
                    .splitAsStream(System.getProperty("java.class.path"))
                    .map(entry -> new File(entry).getAbsolutePath())
                    .collect(Collectors.joining(File.pathSeparator));
            Process started = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx256m",
                            "-XX:+UseSerialGC",
                            "-XX:-UsePerfData",
                            "-cp",
                            classPath,
                            "org.apache.zookeeper.server.quorum.QuorumPeerMain",
                            workspace.directory().resolve("zoo.cfg").toString())
                    .directory(workspace.directory().toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(logFile().toFile())
                    .start();
            workspace.guard(started);
            process = started;
        }

        private void awaitServing() {
            if (process != null && !frozen) {
                awaitStatus("Mode: ");
            }
        }

        private void awaitStatus(String text) {
            Poll.until(() -> "ZooKeeper at " + address() + ". Its log:\n" + log(), () -> {
                Process running = process;
                if (running != null && !running.isAlive()) {
                    throw new IllegalStateException("ZooKeeper at " + address() + " has ended. Its log:\n" + log());
                }
                String status = status();
                return !status.isEmpty() && status.contains(text);
            });
        }

        private boolean leads() {
            String status = process == null || frozen ? "" : status();
            return status.contains("Mode: leader") || status.contains("Mode: standalone");
        }

        /** The answer to {@code srvr}, or nothing. */
        private String status() {
            try (Socket socket = new Socket()) {
                socket.connect(Loopback.address(port()), PROBE_MILLIS);
                socket.setSoTimeout(PROBE_MILLIS);
                socket.getOutputStream().write("srvr".getBytes(UTF_8));
                return new String(socket.getInputStream().readAllBytes(), UTF_8);
            } catch (IOException notUp) {
                return "";
            }
        }

        private Path logFile() {
            return workspace.directory().resolve("zookeeper.log");
        }

        private String log() {
            try {
                return new String(Files.readAllBytes(logFile()), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void discard() {
            kill();
            workspace.close();
            List.of(clientPort, quorumPort, electionPort).forEach(Port::close);
        }
    }
}
