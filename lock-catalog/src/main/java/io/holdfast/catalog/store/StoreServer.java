package io.holdfast.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.candidates.Store;
import io.holdfast.testkit.internal.Poll;
import io.holdfast.testkit.internal.Port;
import io.holdfast.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The process of one node of a {@link StoreCluster}. It keeps its ports and its data until the cluster is closed. */
public final class StoreServer {
    private static final long STOP_SECONDS = 5;

    private final Store store;
    private final Workspace workspace = new Workspace();
    private final List<Port> ports = List.of(Port.reserve(), Port.reserve(), Port.reserve());
    private final Store.Node node;
    private List<String> command = List.of();
    private volatile @Nullable Process process;
    private volatile boolean frozen;

    StoreServer(Store store, int id) throws IOException {
        this.store = store;
        List<Integer> numbers = ports.stream().map(Port::number).toList();
        node = new Store.Node(id, workspace.directory(), numbers.get(0), numbers.subList(1, 3));
    }

    public int port() {
        return node.port();
    }

    /** Sends SIGKILL to the server and the processes that it has started, and returns once they have gone. */
    public synchronized void kill() {
        Process running = process;
        if (running != null) {
            List<ProcessHandle> workers = running.descendants().toList();
            running.destroyForcibly();
            workers.forEach(ProcessHandle::destroyForcibly);
            // An orphan that nobody has reaped counts as alive, but has no command.
            Poll.until(
                    this + " to end.",
                    () -> !running.isAlive()
                            && workers.stream()
                                    .allMatch(worker -> worker.info().command().isEmpty()));
        }
        process = null;
        frozen = false;
    }

    /** Kills the server if it runs, starts it again on its data, and returns once it serves. That takes a majority. */
    public synchronized void restart() {
        kill();
        try {
            launch();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        awaitServing();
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

    @Override
    public String toString() {
        return store.name() + " on port " + port();
    }

    Store.Node node() {
        return node;
    }

    void prepare(List<Store.Node> all) throws IOException, InterruptedException {
        command = List.copyOf(store.prepare(node, all));
        workspace.stopWith(store.stopSignal());
    }

    void launch() throws IOException {
        Process started = new ProcessBuilder(command)
                .directory(node.directory().toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(logFile().toFile()))
                .start();
        workspace.guard(started);
        process = started;
    }

    Store.Role role() {
        try {
            return process == null || frozen ? Store.Role.NOT_SERVING : store.role(node);
        } catch (IOException noAnswer) {
            return Store.Role.NOT_SERVING;
        }
    }

    void awaitServing() {
        Poll.until(() -> this + " to serve. Its log:\n" + log(), () -> {
            Process running = process;
            if (running == null || !running.isAlive()) {
                throw new IllegalStateException(this + " has ended. Its log:\n" + log());
            }
            return role() != Store.Role.NOT_SERVING;
        });
    }

    synchronized void discard() {
        Process running = process;
        if (running != null && !frozen) {
            workspace.signal(store.stopSignal());
            running.onExit()
                    .completeOnTimeout(running, STOP_SECONDS, TimeUnit.SECONDS)
                    .join();
        }
        kill();
        workspace.close();
        ports.forEach(Port::close);
    }

    private Path logFile() {
        return node.directory().resolve("server.log");
    }

    private String log() {
        try {
            return new String(Files.readAllBytes(logFile()), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
