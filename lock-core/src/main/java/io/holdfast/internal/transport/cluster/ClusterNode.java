package io.holdfast.internal.transport.cluster;

import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.Slots;
import io.holdfast.internal.transport.connection.Address;
import io.holdfast.internal.transport.connection.Command;
import io.holdfast.internal.transport.connection.Connector;
import io.holdfast.internal.transport.connection.Locator;
import io.holdfast.internal.transport.connection.NodeExceptions;
import io.holdfast.internal.transport.connection.Server;
import io.holdfast.internal.transport.pipeline.PipelinedNode;
import io.holdfast.internal.util.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A Redis Cluster as one node. Each call goes to the master of its first key's slot, and its WAIT follows it on the same
 * connection. A cluster passes every PUBLISH to all its nodes, so one subscription on any of them hears every master. A shard
 * channel needs a subscription on its own master.
 */
public final class ClusterNode implements RedisNode {
    private static final long SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long REFRESH_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final List<Address> seeds;
    private final Function<Address, Server> serverAt;
    private final Function<Locator, Connector> connectors;
    private final Scheduler timer;
    private final SlotMapRefresher refresher;
    private final Map<Address, Shard> shards = new ConcurrentHashMap<>();
    private final Set<RoutedCall> parked = ConcurrentHashMap.newKeySet();
    private final RotatingLocator subscriberLocator = new RotatingLocator();
    private final PipelinedNode listener;
    private Set<Address> masters = Set.of();
    private volatile boolean closed;

    public ClusterNode(
            List<Address> seeds,
            Function<Address, Server> serverAt,
            Function<Locator, Connector> connectors,
            Scheduler timer,
            @Nullable SlotMap known) {
        this.seeds = seeds;
        this.serverAt = serverAt;
        this.connectors = connectors;
        this.timer = timer;
        refresher = new SlotMapRefresher(
                seeds,
                node -> connectors.apply(Locator.fixed(serverAt.apply(node))),
                timer,
                known,
                this::closeFormerMasters);
        listener = new PipelinedNode(connectors.apply(subscriberLocator));
        timer.at(timer.nanoTime(), this::watchForSilence);
        timer.after(REFRESH_NANOS, this::refreshPeriodically);
    }

    @Override
    public String address() {
        return "the cluster of " + seeds.get(0);
    }

    @Override
    public CompletableFuture<ScriptReply> run(ScriptCall call) {
        return new RoutedCall(this, call).start();
    }

    @Override
    public List<CompletableFuture<ScriptReply>> runOnEachMaster(ScriptCall call) {
        SlotMap map = map();
        return (map == null ? List.<Address>of() : map.masters())
                .stream()
                        .map(this::shard)
                        .filter(Objects::nonNull)
                        .map(shard -> shard.run(call, false))
                        .toList();
    }

    @Override
    public String addressOf(int slot) {
        SlotMap map = map();
        return map == null ? address() : map.owner(slot).toString();
    }

    @Override
    public boolean isCluster() {
        return true;
    }

    @Override
    public boolean hasAuthority() {
        return true;
    }

    @Override
    public int homeSlot(int slot) {
        SlotMap map = map();
        return map == null ? Slots.ranked(0) : map.homeSlot(map.owner(slot));
    }

    @Override
    public List<Integer> homeSlots() {
        SlotMap map = map();
        return map == null
                ? RedisNode.super.homeSlots()
                : map.masters().stream().map(map::homeSlot).toList();
    }

    @Override
    public void reconnect(int slot) {
        SlotMap map = map();
        Shard shard = map == null ? null : shards.get(map.owner(slot));
        if (shard != null) {
            shard.node.moved();
        }
    }

    @Override
    public void subscribe(String channel, Subscriber subscriber) {
        listener.subscribe(channel, subscriber);
    }

    @Override
    public void subscribeBriefly(String channelPrefix, String channel, Runnable onMessage) {
        Shard shard = shardOf(channel);
        if (shard != null) {
            shard.node.subscribeBriefly(channelPrefix, channel, onMessage, true);
        }
    }

    @Override
    public void subscribeInShard(String name, String hashTag, ShardSubscriber subscriber) {
        String channel = name + hashTag;
        Shard shard = shardOf(channel);
        if (shard != null) {
            shard.node.listenInShard(name, channel, subscriber);
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        refresher.close();
        listener.close();
        shards.values().forEach(shard -> shard.node.close());
        parked.forEach(this::abortIfParked);
    }

    /** Null until a node has answered. */
    public @Nullable SlotMap map() {
        return refresher.map();
    }

    SlotMapRefresher refresher() {
        return refresher;
    }

    Scheduler timer() {
        return timer;
    }

    /** Null once the node is closed. */
    @Nullable
    Shard shard(Address master) {
        Shard shard = shards.get(master);
        return shard == null ? openShard(master) : shard;
    }

    /** Asks for a new slot map, because the present one may be out of date. */
    @SuppressWarnings("FutureReturnValueIgnored") // Later calls find the new map.
    void recheckMaster() {
        refresher.refresh();
    }

    /** Registers a call that is waiting to be retried, so that {@link #close} can fail it. */
    void park(RoutedCall call) {
        parked.add(call);
        if (closed) {
            abortIfParked(call);
        }
    }

    /** Returns true to exactly one caller, which then continues or fails the call. */
    boolean unpark(RoutedCall call) {
        return parked.remove(call);
    }

    /** A shard channel's messages reach only the nodes of its slot. */
    private @Nullable Shard shardOf(String channel) {
        SlotMap map = map();
        return map == null ? null : shard(map.owner(Slots.of(Command.bytes(channel))));
    }

    private void abortIfParked(RoutedCall call) {
        if (unpark(call)) {
            call.fail(NodeExceptions.closed(address()));
        }
    }

    private synchronized @Nullable Shard openShard(Address master) {
        return closed
                ? null
                : shards.computeIfAbsent(master, absent -> {
                    Locator fixed = new Locator.Fixed(
                            serverAt.apply(master), new ClusterAuthority(master, refresher), this::recheckMaster);
                    return new Shard(new PipelinedNode(connectors.apply(fixed)));
                });
    }

    /**
     * Closes the connections to former masters. It does so only when the set of masters changes, since a node that
     * imports its first slot is in use but not yet in the map.
     */
    private void closeFormerMasters(SlotMap map) {
        List<Shard> former = new ArrayList<>();
        Set<Address> current = Set.copyOf(map.masters());
        synchronized (this) {
            if (current.equals(masters)) {
                return;
            }
            masters = current;
            shards.entrySet().removeIf(shard -> !current.contains(shard.getKey()) && former.add(shard.getValue()));
        }
        former.forEach(shard -> shard.node.close());
        Address listeningAt = subscriberLocator.chosen;
        if (listeningAt != null && !current.contains(listeningAt)) {
            listener.moved();
        }
    }

    private void watchForSilence() {
        if (closed) {
            return;
        }
        timer.after(SILENCE_NANOS, this::watchForSilence);
        for (Shard shard : shards.values()) {
            if (shard.stayedSilent()) {
                recheckMaster();
            }
        }
    }

    /**
     * The map is also refreshed on a timer, because no reply shows that a node has joined, or that the subscribed node
     * has left.
     */
    private void refreshPeriodically() {
        if (closed) {
            return;
        }
        timer.after(REFRESH_NANOS, this::refreshPeriodically);
        if (refresher.map() != null) {
            recheckMaster();
        }
    }

    /** Picks the next master for each attempt to subscribe. It starts at a random one, so that clients spread out. */
    private final class RotatingLocator implements Locator {
        private final AtomicInteger turn =
                new AtomicInteger(ThreadLocalRandom.current().nextInt());
        private volatile @Nullable Address chosen;

        @Override
        public String address() {
            return ClusterNode.this.address();
        }

        @Override
        public Server locate() {
            SlotMap map = map();
            List<Address> nodes = map == null ? seeds : map.masters();
            Address node = nodes.get(Math.floorMod(turn.getAndIncrement(), nodes.size()));
            chosen = node;
            return serverAt.apply(node);
        }

        @Override
        public void recheckMaster() {
            ClusterNode.this.recheckMaster();
        }
    }
}
