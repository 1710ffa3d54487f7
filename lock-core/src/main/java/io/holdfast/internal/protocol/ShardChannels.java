package io.holdfast.internal.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.Slots;

/**
 * A client's shard channels, one on each master of a cluster where it has waited. A cluster passes every PUBLISH to all its nodes, but keeps a
 * message on such a channel within its shard. The channel's name is that of the {@link WakeUpChannel} and the hash tag of the master's home slot.
 * An owner id that ends in the tag has a script try that channel first. If nobody listens there, the script publishes to the whole cluster, so nothing depends on them.
 */
final class ShardChannels implements RedisNode.ShardSubscriber {
    private final RedisNode node;
    private final ClientId clientId;
    private final WakeUpChannel wakeUps;

    /** The cluster has shard channels, and this user may use them. Until that is known, no script is made to try. */
    private volatile boolean available;

    ShardChannels(RedisNode node, ClientId clientId, WakeUpChannel wakeUps) {
        this.node = node;
        this.clientId = clientId;
        this.wakeUps = wakeUps;
    }

    /** Listens on the master of this lock, unless the client does so already. Where no message has come by the usual channel, none would here. */
    void open(LockKeys keys) {
        if (node.isCluster() && wakeUps.isConfirmed()) {
            node.subscribeInShard(clientId.channel(keys.key().prefix()), homeTag(keys), this);
        }
    }

    /** What a new owner id for this lock ends in. It may be empty. */
    String tagFor(LockKeys keys) {
        return available ? homeTag(keys) : "";
    }

    @Override
    public void subscribed() {
        available = true;
    }

    @Override
    public void messagesLost() {
        wakeUps.wakeAll();
    }

    @Override
    public void message(String text) {
        wakeUps.deliver(text);
    }

    private String homeTag(LockKeys keys) {
        return "{" + new String(Slots.tag(node.homeSlot(keys.slot())), US_ASCII) + "}";
    }
}
