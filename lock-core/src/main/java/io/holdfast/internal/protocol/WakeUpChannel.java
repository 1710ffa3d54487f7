package io.holdfast.internal.protocol;

import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.util.Futures;
import io.holdfast.spi.CallMode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A client's subscription on a master, or on a whole cluster. Each message names a waiting owner or a wait group, and is passed on to that. */
final class WakeUpChannel implements RedisNode.Subscriber {
    private static final Pattern MESSAGE = Pattern.compile("(?:granted|wake) (\\S+) (\\d{1,9})(?: (\\d{1,16}))?");
    private static final long ECHO_TIMEOUT = TimeUnit.SECONDS.toNanos(2);

    private final RedisNode node;
    private final ClientId clientId;
    private final Map<String, Receiver> byId = new ConcurrentHashMap<>();
    private final Set<String> prefixes = ConcurrentHashMap.newKeySet();
    private final AtomicInteger subscriptions = new AtomicInteger();
    private final AtomicInteger generation = new AtomicInteger();
    private volatile boolean subscribed;
    private volatile boolean confirmed;
    private volatile long nextEchoAt;

    WakeUpChannel(RedisNode node, ClientId clientId) {
        this.node = node;
        this.clientId = clientId;
    }

    void register(String id, Receiver receiver) {
        byId.put(id, receiver);
    }

    void unregister(String id) {
        byId.remove(id);
    }

    /** Subscribes at the first wait, so that a client that never waits needs no connection for it. */
    void open(String prefix) {
        if (!prefixes.contains(prefix) && prefixes.add(prefix)) {
            node.subscribe(clientId.channel(prefix), this);
        } else if (subscribed && !confirmed && System.nanoTime() - nextEchoAt > 0) {
            requestEcho();
        }
    }

    /** An Error may have kept a subscription from being made. */
    void reopen() {
        prefixes.forEach(prefix -> node.subscribe(clientId.channel(prefix), this));
    }

    /** Whether a script's message has come through this subscription. A server may allow SUBSCRIBE, and still have no PUBLISH. */
    boolean isConfirmed() {
        return confirmed;
    }

    boolean hasReceivers() {
        return !byId.isEmpty();
    }

    /** Changes whenever messages begin to come over another connection, and so perhaps from another server. */
    int subscriptionNumber() {
        return subscriptions.get();
    }

    /** Changes at each {@link #wakeAll}. */
    int generation() {
        return generation.get();
    }

    /** Has every waiter ask again, because messages may have been lost or the queues may not be what they were. */
    void wakeAll() {
        generation.incrementAndGet();
        byId.values().forEach(Receiver::mayHaveChanged);
    }

    @Override
    public void subscribed() {
        confirmed = false;
        subscribed = true;
        subscriptions.incrementAndGet();
        requestEcho();
        wakeAll();
    }

    @Override
    public void unavailable() {
        subscribed = false;
        if (confirmed) {
            confirmed = false;
            wakeAll();
        }
    }

    @Override
    public void message(String text) {
        confirmed = subscribed;
        deliver(text);
    }

    /** Passes a message on, whichever channel has brought it. */
    void deliver(String text) {
        Matcher message = MESSAGE.matcher(text);
        Receiver receiver = message.matches() ? byId.get(message.group(1)) : null;
        if (receiver == null) {
            return;
        }
        int requestNumber = Integer.parseInt(message.group(2));
        if (message.group(3) == null) {
            receiver.woken(requestNumber);
        } else {
            receiver.offered(requestNumber, Long.parseLong(message.group(3)));
        }
    }

    private void requestEcho() {
        long deadline = System.nanoTime() + ECHO_TIMEOUT;
        nextEchoAt = deadline;
        for (String prefix : prefixes) {
            List<byte[]> keys = List.of(LockKeys.writeCheck(prefix, node.homeSlot(0)));
            List<byte[]> arguments = List.of(Scripts.ECHO.encodedName(), Bytes.of(clientId.channel(prefix)));
            ScriptCall call = new ScriptCall(Scripts.ECHO, keys, arguments, 0, deadline, CallMode.NON_BLOCKING);
            Futures.always(node.run(call), () -> {});
        }
    }

    /** Gets the messages for one id, on an I/O thread. {@link OwnerListener} says what they mean. */
    interface Receiver {
        void woken(int requestNumber);

        default void offered(int requestNumber, long token) {}

        default void mayHaveChanged() {}
    }
}
