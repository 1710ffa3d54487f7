package io.holdfast.internal.transport;

import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.spi.CallMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A node that is replaced whole at a restart, with its connections, queues and threads. A node keeps nothing that a held lock
 * needs, so none of its code has to allow for an {@link Error}.
 *
 * <p>The old node may well work, and a new one may not, as at a limit of threads or connections. So the old one serves until a
 * successor has had an answer.
 */
final class RestartableNode<N extends RedisNode> implements RedisNode {
    private static final long HOLD_BACK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final UnaryOperator<N> successorOf;
    private final Scheduler timer;
    private final long timeoutNanos;
    private final Runnable onClose;
    private final Map<String, Subscriber> subscriptions = new HashMap<>();
    private final List<N> replaced = new ArrayList<>();
    private volatile N node;

    /** Calls wait briefly for this, rather than go to a node that may be stuck. */
    private volatile CompletableFuture<Void> settled = CompletableFuture.completedFuture(null);

    private @Nullable N successor;
    private boolean closed;

    /**
     * {@code timeoutNanos} limits the wait for a successor's first answer, and for the last calls of a replaced node.
     */
    RestartableNode(N first, UnaryOperator<N> successorOf, Scheduler timer, long timeoutNanos, Runnable onClose) {
        this.node = first;
        this.successorOf = successorOf;
        this.timer = timer;
        this.timeoutNanos = timeoutNanos;
        this.onClose = onClose;
    }

    @Override
    public void restart() {
        CompletableFuture<Void> soon = new CompletableFuture<>();
        timer.after(HOLD_BACK_NANOS, () -> soon.complete(null));
        settled = soon;
        timer.after(0, this::trySuccessor);
    }

    @Override
    public void close() {
        List<N> open;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            retireSuccessor();
            open = new ArrayList<>(replaced);
        }
        open.add(node);
        open.forEach(RedisNode::close);
        settled.complete(null);
        onClose.run();
    }

    @Override
    public CompletableFuture<ScriptReply> run(ScriptCall call) {
        CompletableFuture<Void> wait = settled;
        return wait.isDone() ? node.run(call) : Futures.afterwards(wait, () -> node.run(call.nonBlocking()));
    }

    /** A channel that is already subscribed is left alone. */
    @Override
    public synchronized void subscribe(String channel, Subscriber subscriber) {
        if (subscriptions.putIfAbsent(channel, subscriber) == null) {
            node.subscribe(channel, subscriber);
        }
    }

    @Override
    public String address() {
        return node.address();
    }

    @Override
    public String addressOf(int slot) {
        return node.addressOf(slot);
    }

    @Override
    public List<CompletableFuture<ScriptReply>> runOnEachMaster(ScriptCall call) {
        return node.runOnEachMaster(call);
    }

    @Override
    public boolean isCluster() {
        return node.isCluster();
    }

    @Override
    public boolean hasAuthority() {
        return node.hasAuthority();
    }

    @Override
    public int homeSlot(int slot) {
        return node.homeSlot(slot);
    }

    @Override
    public List<Integer> homeSlots() {
        return node.homeSlots();
    }

    @Override
    public void reconnect(int slot) {
        node.reconnect(slot);
    }

    @Override
    public void subscribeBriefly(String channelPrefix, String channel, Runnable onMessage) {
        node.subscribeBriefly(channelPrefix, channel, onMessage);
    }

    @Override
    public void subscribeInShard(String name, String hashTag, ShardSubscriber subscriber) {
        node.subscribeInShard(name, hashTag, subscriber);
    }

    private void trySuccessor() {
        N next;
        synchronized (this) {
            if (closed) {
                return;
            }
            retireSuccessor();
            next = successorOf.apply(node);
            successor = next;
        }
        long deadline = System.nanoTime() + timeoutNanos;
        Futures.then(
                next.run(new ScriptCall(Script.TIME, List.of(), List.of(), 0, deadline, CallMode.NON_BLOCKING)),
                answer -> adopt(next),
                failure -> timer.after(RETRY_NANOS, () -> retryIfStill(next)));
    }

    private void retryIfStill(N failed) {
        synchronized (this) {
            if (!failed.equals(successor)) {
                return;
            }
        }
        trySuccessor();
    }

    private void adopt(N next) {
        synchronized (this) {
            if (!next.equals(successor)) {
                return;
            }
            subscriptions.forEach(next::subscribe);
            retire(node);
            node = next;
            successor = null;
        }
        settled.complete(null);
    }

    private void retireSuccessor() {
        N unproven = successor;
        successor = null;
        if (unproven != null) {
            retire(unproven);
        }
    }

    /** Closes the node after a timeout. The alarm covers earlier nodes too, in case an Error has lost theirs. */
    private void retire(N old) {
        replaced.add(old);
        List<N> due = List.copyOf(replaced);
        timer.after(timeoutNanos, () -> due.forEach(this::closeIfReplaced));
    }

    private void closeIfReplaced(N old) {
        synchronized (this) {
            if (old.equals(node) || !replaced.remove(old)) {
                return;
            }
        }
        old.close();
    }
}
