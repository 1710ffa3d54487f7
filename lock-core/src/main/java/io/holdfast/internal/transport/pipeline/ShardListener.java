package io.holdfast.internal.transport.pipeline;

import io.holdfast.internal.node.RedisNode.ShardSubscriber;
import io.holdfast.internal.transport.connection.Connector;
import io.holdfast.internal.transport.connection.IoExecutors;
import io.holdfast.internal.transport.connection.ServerConnection;
import io.holdfast.internal.transport.connection.Subscription;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one shard channel subscribed. Its connection first subscribes to the plain channel of the first one's name, which every server and
 * client can do, and so stays in subscriber mode when the slot moves away.
 */
final class ShardListener implements Subscription.Handler {
    private final ShardSubscriber subscriber;
    private final Subscription subscription;
    private final ExecutorService writer = IoExecutors.single("subscriber");

    /** A script may have counted on this subscription since the last break was reported. */
    private final AtomicBoolean relied = new AtomicBoolean();

    /** The server may have gone on sending to the last connection after it broke. */
    private final AtomicBoolean resuming = new AtomicBoolean();

    private volatile String channel;
    private volatile @Nullable ServerConnection connection;

    ShardListener(Connector connector, String channel, ShardSubscriber subscriber) {
        this.channel = channel;
        this.subscriber = subscriber;
        this.subscription = new Subscription(connector, channel, this);
    }

    Subscription subscription() {
        return subscription;
    }

    /** The earlier channel stays subscribed while this connection lasts, so none of its messages is lost. */
    void moveTo(String next) {
        if (!next.equals(channel)) {
            channel = next;
            ServerConnection current = connection;
            if (current != null) {
                ping(current);
            }
        }
    }

    void close() {
        writer.shutdownNow();
    }

    @Override
    public void subscribed(ServerConnection confirmed, String same) {
        if (confirmed.equals(connection)) {
            subscriber.subscribed();
            if (resuming.getAndSet(false)) {
                subscriber.messagesLost();
            }
        } else {
            resuming.set(connection != null);
            connection = confirmed;
            relied.set(true);
            ping(confirmed);
        }
    }

    @Override
    public void message(String same, String text) {
        subscriber.message(text);
    }

    @Override
    public void ended() {
        if (relied.getAndSet(false)) {
            subscriber.messagesLost();
        }
    }

    /** A server that has no shard channels, or forbids them, is not asked again. Any other error says that the slot is elsewhere for now. */
    @Override
    public void refused(String error) {
        if (error.startsWith("NOPERM") || error.startsWith("ERR")) {
            relied.set(false);
            close();
            subscription.close();
        }
    }

    /** Subscribing again serves as a ping, and also resumes once a slot that had moved is back. */
    @Override
    public void ping(ServerConnection quiet) {
        writer.execute(() -> quiet.addChannel(channel, true));
    }
}
