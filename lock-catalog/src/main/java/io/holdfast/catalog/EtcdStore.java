package io.holdfast.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.candidates.Store;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.util.List;
import java.util.stream.Collectors;

/** The {@code etcd} on the PATH, with its default settings. */
final class EtcdStore implements Store {
    private static final int PROBE_MILLIS = 1000;

    @Override
    public String name() {
        return "etcd";
    }

    @Override
    public String version() throws IOException, InterruptedException {
        try {
            return Programs.versionFrom(List.of("etcd", "--version"));
        } catch (IOException e) {
            throw new IOException(
                    "No working etcd is on the PATH. Install etcd-server from apt, or etcd from Homebrew.", e);
        }
    }

    @Override
    public String durability() {
        return "A majority of the nodes has synced the grant to its write-ahead log.";
    }

    @Override
    public List<String> prepare(Node node, List<Node> all) {
        return List.of(
                "etcd",
                "--name=" + nameOf(node),
                "--data-dir=data",
                "--listen-client-urls=" + url(node.port()),
                "--advertise-client-urls=" + url(node.port()),
                "--listen-peer-urls=" + peerUrl(node),
                "--initial-advertise-peer-urls=" + peerUrl(node),
                "--initial-cluster="
                        + all.stream()
                                .map(each -> nameOf(each) + "=" + peerUrl(each))
                                .collect(Collectors.joining(",")),
                // The default since 3.5. Without it, a member that wakes from a pause forces an election.
                "--pre-vote");
    }

    @Override
    public Role role(Node node) throws IOException {
        URLConnection connection =
                URI.create(url(node.port()) + "/metrics").toURL().openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(PROBE_MILLIS);
        connection.setReadTimeout(PROBE_MILLIS);
        try (InputStream in = connection.getInputStream()) {
            String metrics = new String(in.readAllBytes(), UTF_8);
            if (metrics.contains("\netcd_server_is_leader 1")) {
                return Role.LEADER;
            }
            return metrics.contains("\netcd_server_has_leader 1") ? Role.FOLLOWER : Role.NOT_SERVING;
        }
    }

    static String url(String address) {
        return "http://" + address;
    }

    private static String url(int port) {
        return url(HOST + ":" + port);
    }

    private static String peerUrl(Node node) {
        return url(node.peerPorts().get(0));
    }

    private static String nameOf(Node node) {
        return "node" + node.id();
    }
}
