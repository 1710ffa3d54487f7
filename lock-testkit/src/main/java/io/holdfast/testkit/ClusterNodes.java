package io.holdfast.testkit;

import io.holdfast.internal.node.Slots;
import io.holdfast.testkit.internal.Loopback;
import io.holdfast.testkit.internal.Port;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Starts the nodes of a cluster. Each is told of all the others and their slots, which saves the seconds of gossip. */
final class ClusterNodes {
    static final int SHARDS = 3;

    /** So long that no stall of the machine makes one node suspect another. */
    static final Duration CALM_NODE_TIMEOUT = Duration.ofMinutes(2);

    private static final List<String> CONFIG = List.of(
            "cluster-node-timeout " + CALM_NODE_TIMEOUT.toMillis(),
            "cluster-replica-no-failover yes",
            // However long a test has held a replica back, it may be promoted.
            "cluster-replica-validity-factor 0");

    private ClusterNodes() {}

    /** The masters, and then their replicas in the same order. */
    static List<RedisServer> start(@Nullable ServerTls tls, String... extraConfig) {
        List<String> config = new ArrayList<>(CONFIG);
        config.addAll(List.of(extraConfig));
        List<Port> ports = new ArrayList<>();
        List<RedisServer> started = new ArrayList<>();
        try {
            while (ports.size() < 2 * SHARDS) {
                ports.add(Port.reserveWithBus());
            }
            for (int node = 0; node < ports.size(); node++) {
                started.add(RedisServer.startClusterNode(ports.get(node), tls, config, nodeTable(node, ports)));
            }
            return started;
        } catch (RuntimeException e) {
            started.forEach(RedisServer::close);
            ports.forEach(Port::close);
            throw e;
        }
    }

    static String id(RedisServer node) {
        return id(node.port());
    }

    /** The shard that has this slot at the start. */
    static int firstShardOf(int slot) {
        return slot * SHARDS / Slots.COUNT;
    }

    private static List<String> nodeTable(int self, List<Port> ports) {
        List<String> lines = new ArrayList<>();
        for (int node = 0; node < ports.size(); node++) {
            int shard = node % SHARDS;
            int port = ports.get(node).number();
            boolean master = node == shard;
            lines.add(String.join(
                            " ",
                            id(port),
                            Loopback.HOST + ":" + port + "@" + (port + Port.BUS_OFFSET),
                            (node == self ? "myself," : "") + (master ? "master" : "slave"),
                            master ? "-" : id(ports.get(shard).number()),
                            "0 0 " + (shard + 1) + " connected",
                            master ? slotRange(shard) : "")
                    .strip());
        }
        lines.add("vars currentEpoch " + SHARDS + " lastVoteEpoch 0");
        return lines;
    }

    private static String slotRange(int shard) {
        int[] slots = IntStream.range(0, Slots.COUNT)
                .filter(slot -> firstShardOf(slot) == shard)
                .toArray();
        return slots[0] + "-" + slots[slots.length - 1];
    }

    private static String id(int port) {
        return Integer.toString(port).repeat(8);
    }
}
