package io.holdfast.internal.transport.pipeline;

import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.transport.connection.Connector;
import io.holdfast.internal.transport.connection.Subscription;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One master, reached through three pipelines. A WAIT holds up everything behind it on its connection, so calls that
 * need acks have their own. So do urgent calls, whose connections time out sooner.
 */
public final class PipelinedNode implements RedisNode {
    private final Connector connector;
    private final Pipeline plain;
    private final Pipeline acknowledged;
    private final Connector urgentConnector;
    private final Pipeline urgent;
    private final ReplicaAcks replicaAcks;
    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
    private final Map<String, ShardListener> shardListeners = new HashMap<>();
    private @Nullable ChannelListener channelListener;
    private boolean closed;

    public PipelinedNode(Connector connector) {
        this.connector = connector;
        replicaAcks = new ReplicaAcks(connector.locator(), connector.timer());
        plain = new Pipeline(connector, replicaAcks);
        acknowledged = new Pipeline(connector, replicaAcks);
        urgentConnector = connector.failFast();
        urgent = new Pipeline(urgentConnector, replicaAcks);
    }

    @Override
    public String address() {
        return connector.address();
    }

    @Override
    public CompletableFuture<ScriptReply> run(ScriptCall call) {
        return run(call, false);
    }

    /** See {@link PendingCall#asking}. */
    public CompletableFuture<ScriptReply> run(ScriptCall call, boolean asking) {
        boolean waits = call.replicaAcks() == ScriptCall.LISTED_REPLICAS ? hasAuthority() : call.replicaAcks() > 0;
        return (call.urgent() ? urgent : waits ? acknowledged : plain).run(call, asking);
    }

    @Override
    public boolean hasAuthority() {
        return replicaAcks.hasAuthority();
    }

    @Override
    public void reconnect(int slot) {
        moved();
    }

    @Override
    public synchronized void subscribe(String channel, Subscriber subscriber) {
        if (!closed) {
            start(new Subscription(connector, channel, subscriber));
        }
    }

    @Override
    public void subscribeBriefly(String channelPrefix, String channel, Runnable onMessage) {
        subscribeBriefly(channelPrefix, channel, onMessage, false);
    }

    public synchronized void subscribeBriefly(
            String channelPrefix, String channel, Runnable onMessage, boolean sharded) {
        if (closed) {
            return;
        }
        if (channelListener == null) {
            channelListener = new ChannelListener(connector, channelPrefix, sharded);
            start(channelListener.subscription());
        }
        channelListener.listenTo(channel, onMessage);
    }

    /** See {@link #subscribeInShard}. This node must be the channel's master. */
    public synchronized void listenInShard(String name, String channel, ShardSubscriber subscriber) {
        ShardListener known = shardListeners.get(name);
        if (known != null) {
            known.moveTo(channel);
        } else if (!closed) {
            ShardListener listener = new ShardListener(connector, channel, subscriber);
            shardListeners.put(name, listener);
            start(listener.subscription());
        }
    }

    /**
     * Drops every connection at once, because after a manual failover the old master goes on taking writes for seconds.
     */
    public void moved() {
        connector.invalidateAll();
        urgentConnector.invalidateAll();
        replicaAcks.moved();
        urgent.moved();
        plain.moved();
        acknowledged.moved();
        subscriptions.forEach(Subscription::restart);
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            if (channelListener != null) {
                channelListener.close();
            }
            shardListeners.values().forEach(ShardListener::close);
        }
        plain.close();
        acknowledged.close();
        urgent.close();
        replicaAcks.close();
        subscriptions.forEach(Subscription::close);
        connector.close();
        urgentConnector.close();
    }

    private void start(Subscription subscription) {
        subscriptions.add(subscription);
        subscription.start();
    }
}
