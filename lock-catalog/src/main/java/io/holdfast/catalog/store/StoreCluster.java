package io.holdfast.catalog.store;

import io.holdfast.candidates.Settings;
import io.holdfast.candidates.Store;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.internal.Poll;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The running nodes of one {@link Store}, on loopback. They and their files are gone after {@link #close()}, or when
 * this JVM ends in any way.
 */
public final class StoreCluster implements AutoCloseable {
    private final Store store;
    private final Layout layout;
    private final List<StoreServer> servers = new ArrayList<>();

    private StoreCluster(Store store, Layout layout) {
        this.store = store;
        this.layout = layout;
    }

    /** Starts one node for {@code single} or three for {@code master-replica}, and returns once all of them serve. */
    public static StoreCluster start(Store store, Layout layout) {
        StoreCluster cluster = new StoreCluster(store, layout);
        try {
            cluster.launch();
            return cluster;
        } catch (IOException e) {
            cluster.close();
            throw new UncheckedIOException(store.name() + " could not be started: " + e.getMessage(), e);
        } catch (InterruptedException e) {
            cluster.close();
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while starting " + store.name() + ".", e);
        } catch (RuntimeException | Error e) {
            cluster.close();
            throw e;
        }
    }

    /** Whether a store can be laid out in this way. The other layouts are Redis's own. */
    public static boolean supports(Layout layout) {
        return layout == Layout.SINGLE || layout == Layout.MASTER_REPLICA;
    }

    public List<StoreServer> servers() {
        return List.copyOf(servers);
    }

    /** Default settings that lead straight to the nodes. */
    public Settings settings() {
        return settingsVia(servers.stream().map(StoreServer::port).toList());
    }

    /** Default settings that lead to these loopback ports, each of which is a proxy to a node. */
    public Settings settingsVia(List<Integer> ports) {
        return Settings.at(
                layout, ports.stream().map(port -> Store.HOST + ":" + port).toList());
    }

    /** Waits until a node that is neither killed nor frozen leads, and returns it. */
    public StoreServer leader() {
        List<StoreServer> leaders = new ArrayList<>();
        Poll.until(
                "a leader of " + store.name() + ".",
                () -> leaders.addAll(servers.stream()
                        .filter(server -> server.role() == Store.Role.LEADER)
                        .toList()));
        return leaders.get(0);
    }

    @Override
    public void close() {
        servers.forEach(StoreServer::discard);
    }

    private void launch() throws IOException, InterruptedException {
        if (!supports(layout)) {
            throw new IllegalArgumentException("Only Redis runs on " + layout.id() + ".");
        }
        for (int id = 1; id <= (layout == Layout.SINGLE ? 1 : 3); id++) {
            servers.add(new StoreServer(store, id));
        }
        List<Store.Node> nodes = servers.stream().map(StoreServer::node).toList();
        for (StoreServer server : servers) {
            server.prepare(nodes);
            server.launch();
        }
        servers.forEach(StoreServer::awaitServing);
    }
}
