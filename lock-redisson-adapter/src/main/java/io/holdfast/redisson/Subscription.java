package io.holdfast.redisson;

import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.internal.util.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RTopic;
import org.redisson.api.listener.BaseStatusListener;
import org.redisson.client.codec.StringCodec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens on one channel. It retries until the first subscription stands; from then on Redisson keeps it up. */
final class Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Redisson reports a forbidden channel as a timeout, and logs each refusal, so tries after those thin out. */
    private static final long LONGEST_RETRY_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final Connector connector;
    private final Scheduler timer;
    private final String channel;
    private final RedisNode.Subscriber subscriber;
    private final List<Integer> listenerIds = new ArrayList<>();
    private final AtomicBoolean warned = new AtomicBoolean();
    private @Nullable RTopic listening;
    private boolean closed;
    private volatile long pauseAfterTimeout = RETRY_NANOS;

    Subscription(Connector connector, Scheduler timer, String channel, RedisNode.Subscriber subscriber) {
        this.connector = connector;
        this.timer = timer;
        this.channel = channel;
        this.subscriber = subscriber;
    }

    void start() {
        CompletableFuture<Void> listened =
                connector.client().thenCompose(client -> listen(client.getTopic(channel, StringCodec.INSTANCE)));
        Requests.onSettled(listened, (ignored, failure) -> {
            if (failure == null) {
                subscriber.subscribed();
                return;
            }
            removeListeners();
            if (Failures.forbidsSubscription(failure)) {
                warnOnce("forbids");
            } else if (Failures.missedSubscription(failure)) {
                warnOnce("did not confirm");
                long pause = pauseAfterTimeout;
                pauseAfterTimeout = Math.min(2 * pause, LONGEST_RETRY_NANOS);
                timer.after(pause, this::start);
            } else {
                timer.after(RETRY_NANOS, this::start);
            }
        });
    }

    synchronized void close() {
        closed = true;
        removeListeners();
    }

    private void warnOnce(String verdict) {
        if (!warned.getAndSet(true)) {
            LOG.warn("{} {} a subscription to {}, so waiters poll.", connector.address(), verdict, Text.quote(channel));
        }
    }

    private CompletableFuture<Void> listen(RTopic topic) {
        BaseStatusListener resubscribed = new BaseStatusListener() {
            @Override
            public void onSubscribe(String name) {
                subscriber.subscribed();
            }
        };
        return topic.addListenerAsync(String.class, (name, text) -> subscriber.message(text))
                .toCompletableFuture()
                .thenAccept(id -> added(topic, id))
                .thenCompose(ignored -> topic.addListenerAsync(resubscribed))
                .thenAccept(id -> added(topic, id));
    }

    private synchronized void added(RTopic topic, Integer id) {
        listening = topic;
        listenerIds.add(id);
        if (closed) {
            removeListeners();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done if the removal fails.
    private synchronized void removeListeners() {
        if (listening != null && !listenerIds.isEmpty()) {
            listening.removeListenerAsync(listenerIds.toArray(Integer[]::new));
            listenerIds.clear();
        }
    }
}
