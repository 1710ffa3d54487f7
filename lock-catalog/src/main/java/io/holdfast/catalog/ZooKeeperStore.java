package io.holdfast.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.candidates.Store;
import io.holdfast.testkit.internal.Loopback;
import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.zookeeper.Version;

/** ZooKeeper servers, each a child JVM on this JVM's class path. They grant sessions of 200 ms to two minutes. */
final class ZooKeeperStore implements Store {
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

    @Override
    public String name() {
        return "ZooKeeper";
    }

    @Override
    public String version() {
        return Version.getVersion();
    }

    @Override
    public String durability() {
        return "A majority of the nodes has synced the grant to its transaction log.";
    }

    @Override
    public List<String> prepare(Node node, List<Node> all) throws IOException {
        String own = "clientPortAddress=" + HOST + "\nclientPort=" + node.port() + "\n";
        String peers = all.size() == 1
                ? ""
                : all.stream().map(ZooKeeperStore::peerLine).collect(Collectors.joining());
        Path config = Files.writeString(node.directory().resolve("zoo.cfg"), CONFIG + own + peers);
        Path data = Files.createDirectory(node.directory().resolve("data"));
        Files.writeString(data.resolve("myid"), node.id() + "\n");
        // The child runs in another directory.
        String classPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .map(entry -> new File(entry).getAbsolutePath())
                .collect(Collectors.joining(File.pathSeparator));
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-cp",
                classPath,
                "org.apache.zookeeper.server.quorum.QuorumPeerMain",
                config.toString());
    }

    @Override
    public Role role(Node node) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(Loopback.address(node.port()), PROBE_MILLIS);
            socket.setSoTimeout(PROBE_MILLIS);
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            String status = new String(socket.getInputStream().readAllBytes(), UTF_8);
            if (status.contains("Mode: leader") || status.contains("Mode: standalone")) {
                return Role.LEADER;
            }
            return status.contains("Mode: follower") ? Role.FOLLOWER : Role.NOT_SERVING;
        }
    }

    private static String peerLine(Node node) {
        return "server." + node.id() + "=" + HOST + ":" + node.peerPorts().get(0) + ":"
                + node.peerPorts().get(1) + "\n";
    }
}
