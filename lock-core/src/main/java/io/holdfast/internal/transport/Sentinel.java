package io.holdfast.internal.transport;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.RedisNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What one Sentinel believes. It is asked on a thread of its own, so a frozen one delays no other. Its events only
 * prompt the question: they carry no epoch, so a late one could not be told from a new one.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A prompt need not wait for the answer.
final class Sentinel implements RedisNode.Subscriber {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** The epoch rises with each failover. */
    record Opinion(Address master, long epoch) {}

    private final Connector connector;
    private final String masterName;
    private final Runnable onAnswer;
    private final Subscription events;
    private final ExecutorService worker = Workers.single("sentinel");
    private @Nullable CompletableFuture<Void> nextAnswer;
    private volatile @Nullable Opinion opinion;
    private volatile @Nullable NodeException failure;

    Sentinel(Connector connector, String masterName, Runnable onAnswer) {
        this.connector = connector;
        this.masterName = masterName;
        this.onAnswer = onAnswer;
        events = new Subscription(connector, "+switch-master", this);
    }

    void start() {
        events.start();
    }

    /** Null if the last question went unanswered. */
    @Nullable
    Opinion opinion() {
        return opinion;
    }

    /** Why the last question went unanswered, if it did. */
    @Nullable
    NodeException failure() {
        return failure;
    }

    /** Asks soon; requests that pile up share one question. The future completes when that has an outcome. */
    synchronized CompletableFuture<Void> refresh() {
        if (nextAnswer == null) {
            CompletableFuture<Void> answer = new CompletableFuture<>();
            nextAnswer = answer;
            worker.execute(() -> work(answer));
            return answer;
        }
        return nextAnswer;
    }

    @Override
    public void subscribed() {
        refresh();
    }

    @Override
    public void message(String text) {
        if (text.startsWith(masterName + " ")) {
            refresh();
        }
    }

    void close() {
        connector.close();
        events.close();
        worker.shutdownNow();
    }

    private void work(CompletableFuture<Void> answer) {
        synchronized (this) {
            nextAnswer = null;
        }
        try {
            opinion = ask();
            failure = null;
        } catch (NodeException unanswered) {
            failure = unanswered;
            opinion = null;
        } finally {
            onAnswer.run();
            answer.complete(null);
        }
        LockSupport.parkNanos(this, PAUSE_NANOS);
    }

    /** The epoch is read first, so that an old address is never paired with a new epoch. */
    private Opinion ask() {
        List<Reply> replies = connector.ask(List.of(
                Command.of("SENTINEL", "MASTER", masterName),
                Command.of("SENTINEL", "GET-MASTER-ADDR-BY-NAME", masterName)));
        String error = replies.get(1).error();
        if (error != null) {
            throw Failures.refused(error);
        }
        List<Object> address = replies.get(1).values();
        if (address.size() != 2) {
            throw Failures.refused("ERR No such master with that name");
        }
        List<Object> state = replies.get(0).values();
        int epochAt = state.indexOf("config-epoch") + 1;
        try {
            return new Opinion(
                    new Address(
                            address.get(0).toString(),
                            Integer.parseInt(address.get(1).toString())),
                    epochAt == 0 ? 0 : Long.parseLong(state.get(epochAt).toString()));
        } catch (NumberFormatException | IndexOutOfBoundsException garbled) {
            throw Failures.unreachable(connector.address(), garbled);
        }
    }

    String address() {
        return connector.address();
    }
}
