package io.holdfast.internal.node;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One Redis master, as much as the protocol needs of it. It is thread-safe, connects lazily, reconnects by itself, and
 * under Sentinel follows the master. On a cluster it stands for all masters, and a call's keys, which share a slot,
 * choose one. It holds no lock logic, and a bounded number of connections and threads.
 */
public interface RedisNode extends AutoCloseable {

    /** {@code host:port}, the Sentinel master's name or a cluster's first seed, for messages. Never a password. */
    String address();

    /** As {@link #address}, but on a cluster that of this slot's master. */
    default String addressOf(int slot) {
        return address();
    }

    /**
     * Runs a script on the master, loading it first if the server does not know it. Never throws, and blocks only in
     * {@link io.holdfast.spi.CallMode#MAY_BLOCK}. The future settles by the call's deadline whatever the network does,
     * and fails only with a {@link NodeException}. Calls may overtake each other.
     */
    CompletableFuture<ScriptReply> run(ScriptCall call);

    /** Runs a call that has no keys on each master that is known. */
    default List<CompletableFuture<ScriptReply>> runOnEachMaster(ScriptCall call) {
        return List.of(run(call));
    }

    default boolean isCluster() {
        return false;
    }

    /**
     * Whether Sentinels or a cluster say who is master and list its replicas. Without that,
     * {@link ScriptCall#LISTED_REPLICAS} means none.
     */
    default boolean hasAuthority() {
        return false;
    }

    /**
     * The slot that identifies this slot's master, and holds its epoch record: the first that it owns in the
     * {@linkplain Slots#ranked ranking}.
     */
    default int homeSlot(int slot) {
        return Slots.ranked(0);
    }

    /** The {@link #homeSlot} of each master. */
    default List<Integer> homeSlots() {
        return List.of(Slots.ranked(0));
    }

    /** Drops the connections to this slot's master, because some may lead to the server that it has replaced. */
    default void reconnect(int slot) {}

    /**
     * Listens on a channel until the node is closed, subscribing again after any break. Never throws or blocks. If the
     * server forbids it, warns once and stays quiet.
     */
    void subscribe(String channel, Subscriber subscriber);

    /**
     * Listens on a channel for the next few seconds, if it can. Never throws or blocks.
     *
     * @param channelPrefix what all such channels of this node start with
     * @param onMessage runs on an I/O thread at each message, and whenever earlier ones may have been lost
     */
    default void subscribeBriefly(String channelPrefix, String channel, Runnable onMessage) {}

    /**
     * On a cluster, listens on the shard channel {@code name + hashTag} for as long as its present master stays one, if that can be done.
     * Each master has one connection for each name, which keeps up only the latest tag. Never throws or blocks.
     */
    default void subscribeInShard(String name, String hashTag, ShardSubscriber subscriber) {}

    /** Starts afresh after an {@link Error}. Calls that are under way may never settle. */
    default void restart() {}

    /** Fails what is unanswered and ends what the node opened. A client that the application supplied stays open. */
    @Override
    void close();

    /** Called on an I/O thread; does not block. */
    interface Subscriber {

        /** The server has confirmed the subscription, for the first time or again. Earlier messages may be lost. */
        void subscribed();

        /** The subscription was refused or could not be made, perhaps after it had worked. It is tried again. */
        default void unavailable() {}

        void message(String text);
    }

    /** Called on an I/O thread; does not block. */
    interface ShardSubscriber {
        /** The server has confirmed the subscription, for the first time or again. */
        void subscribed();

        /** Messages may have been lost, since the connection has broken. */
        void messagesLost();

        void message(String text);
    }
}
