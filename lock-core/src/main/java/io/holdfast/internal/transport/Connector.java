package io.holdfast.internal.transport;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.util.Scheduler;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Opens wires to wherever the locator points, and says which of them can still be trusted. Wires tend to die together,
 * and an idle one does not show it. So each belongs to a generation, and the first to fail ends that generation.
 */
final class Connector {
    private final Locator locator;
    private final Scheduler timer;
    private final long patienceNanos;
    private final AtomicInteger generation = new AtomicInteger();
    private final Set<Wire> watched = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    Connector(Locator locator, Scheduler timer, long patienceNanos) {
        this.locator = locator;
        this.timer = timer;
        this.patienceNanos = patienceNanos;
    }

    String address() {
        return locator.address();
    }

    Scheduler timer() {
        return timer;
    }

    /** How long a server may take over a login or a ping. */
    long patienceNanos() {
        return patienceNanos;
    }

    int generation() {
        return generation.get();
    }

    /**
     * Blocks until a wire is open and logged in.
     *
     * @throws NodeException {@code TIMED_OUT} if the server stays silent, else {@code REFUSED} or {@code NOT_SENT}
     */
    Wire open(Wire.Purpose purpose) {
        int started = generation();
        Server server = locator.locate();
        Wire wire = server.newWire();
        try {
            return patiently(server.address(), wire, () -> {
                if (started != generation()) {
                    throw new IOException("the attempt was overtaken");
                }
                wire.open(purpose);
                Greeting.logIn(server, wire);
                if (locator.followsFailover()) {
                    Greeting.requireMaster(wire);
                }
                return wire;
            });
        } catch (NodeException failure) {
            locator.doubt();
            throw failure;
        }
    }

    /** One round trip on a wire of its own. Fails as {@link #open} does. */
    List<Reply> ask(List<Command> commands) {
        Wire wire = open(Wire.Purpose.COMMANDS);
        try {
            return patiently(address(), wire, () -> Exchange.run(wire, commands));
        } finally {
            wire.close();
        }
    }

    /** A wire of this generation broke, fell silent or reached a replica. */
    void distrust(int failed) {
        generation.compareAndSet(failed, failed + 1);
        locator.doubt();
    }

    /** The server is alive, but behaves as a deposed master would. */
    void doubt() {
        locator.doubt();
    }

    /** Ends the generation, and with it the attempts to connect that are under way. */
    void startOver() {
        generation.incrementAndGet();
        watched.forEach(Wire::close);
    }

    void close() {
        closed = true;
        startOver();
        locator.close();
    }

    /** Closes the wire if the step fails or takes too long. */
    private <T> T patiently(String address, Wire wire, Step<T> step) {
        AtomicBoolean late = new AtomicBoolean();
        Scheduler.Alarm alarm = timer.after(patienceNanos, () -> {
            late.set(true);
            wire.close();
        });
        watched.add(wire);
        try {
            if (closed) {
                throw new IOException("the client is closed");
            }
            return step.run();
        } catch (Refusal refusal) {
            wire.close();
            throw Failures.refused(String.valueOf(refusal.getMessage()));
        } catch (IOException | RuntimeException | LinkageError failure) {
            wire.close();
            throw late.get() ? Failures.timedOut(address) : Failures.unreachable(address, failure);
        } finally {
            watched.remove(wire);
            alarm.cancel();
        }
    }

    private interface Step<T> {
        T run() throws IOException;
    }
}
