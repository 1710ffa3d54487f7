package io.holdfast.candidates;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The servers that a {@link Candidate} keeps its locks in, where that is not Redis. A store only describes them. The rig
 * starts the processes, puts proxies before them, kills, freezes and restarts them, and removes their files.
 *
 * <p>The topology {@code single} has one node. {@code master-replica} has three, which must elect their own leader.
 * {@link Settings#addresses()} leads to each node's {@link Node#port()}, and clients must use no other way in.
 */
public interface Store {

    /** The only address that a node may listen on. */
    String HOST = "127.0.0.1";

    /** The {@link #durability} of a store that keeps everything in memory. */
    String NO_DISK = "No disk: a restart loses all data.";

    /**
     * What the rig has set aside for one server.
     *
     * @param id counts from 1
     * @param directory empty at first, the server's working directory, and kept through restarts
     * @param port for clients
     * @param peerPorts two more, for the traffic between nodes
     */
    record Node(int id, Path directory, int port, List<Integer> peerPorts) {}

    /** What a running node is doing. */
    enum Role {
        /** It cannot serve clients yet, or has lost its majority. */
        NOT_SERVING,
        FOLLOWER,
        /** It leads, or is the only node. */
        LEADER
    }

    /** The product's name, such as {@code PostgreSQL}. */
    String name();

    /**
     * The version that this machine has. The rig asks before a run.
     *
     * @throws IOException if the store cannot be had here. The run leaves its candidates out, and shows the message.
     */
    String version() throws IOException, InterruptedException;

    /** What is on disk before a grant is answered, in one sentence, or {@link #NO_DISK}. */
    String durability();

    /**
     * Writes a node's first files, and returns the command that runs it. The rig calls this once, and repeats the
     * command for each restart. The command must be the server itself, in the foreground, so that signals reach it.
     *
     * @param all every node, this one included
     */
    List<String> prepare(Node node, List<Node> all) throws IOException, InterruptedException;

    /**
     * Asks a node for its role, giving up after a second or two.
     *
     * @throws IOException if it does not answer, which counts as {@link Role#NOT_SERVING}
     */
    Role role(Node node) throws IOException;

    /** The signal, without its SIG, that ends a node at once when it is no longer needed. A fault always sends KILL. */
    default String stopSignal() {
        return "KILL";
    }
}
