package io.holdfast.internal.transport.connection;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.util.Scheduler;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections to the server that the locator names, and tracks which of them are still usable. Connections tend
 * to die together, and an idle one does not show it. So each belongs to a generation, and the first to fail invalidates
 * its whole generation.
 */
public final class Connector {
    private static final long MIN_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long KEEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Locator locator;
    private final Scheduler timer;
    private final long maxTimeoutNanos;
    private final boolean failFast;
    private final Opening lastOpening;
    /** The connection of the last {@link #ask}, kept for a second in case another follows. */
    private final AtomicReference<@Nullable ServerConnection> cached = new AtomicReference<>();

    private final AtomicInteger generation = new AtomicInteger();
    private final Set<ServerConnection> inUse = ConcurrentHashMap.newKeySet();
    private Scheduler.@Nullable Alarm dropAlarm;
    private volatile boolean closed;

    public Connector(Locator locator, Scheduler timer, long timeoutNanos) {
        this(locator, timer, timeoutNanos, false, new Opening());
    }

    private Connector(Locator locator, Scheduler timer, long timeoutNanos, boolean failFast, Opening lastOpening) {
        this.locator = locator;
        this.timer = timer;
        this.maxTimeoutNanos = timeoutNanos;
        this.failFast = failFast;
        this.lastOpening = lastOpening;
    }

    /** A second connector to the same server, with the shortest timeout that the network's latency allows. */
    public Connector failFast() {
        return new Connector(locator, timer, maxTimeoutNanos, true, lastOpening);
    }

    public Locator locator() {
        return locator;
    }

    public String address() {
        return locator.address();
    }

    public Scheduler timer() {
        return timer;
    }

    /** How long a server may take to answer a login or a ping. */
    long timeoutNanos() {
        return failFast ? timeoutFor(lastOpening.totalNanos) : maxTimeoutNanos;
    }

    /**
     * How long a connection must be silent to count as dead. That is longer on a slow network, which the login shows.
     * The rest of an opening does not, because it can include the start of the client library.
     */
    public long silenceNanos() {
        return timeoutFor(lastOpening.loginNanos);
    }

    private long timeoutFor(long expectedNanos) {
        return Math.min(maxTimeoutNanos, Math.max(MIN_TIMEOUT_NANOS, 2 * expectedNanos));
    }

    /** Blocks. A connection that does not answer is closed, and its generation is invalidated. */
    public boolean answersPing(ServerConnection connection, int openedIn) {
        try {
            String error = within(
                            silenceNanos(), address(), connection, () -> RoundTrip.run(connection, Command.of("PING")))
                    .error();
            if (error == null || error.startsWith("NOPERM")) {
                return true;
            }
            connection.close();
        } catch (NodeException silent) {
            invalidate(openedIn);
        }
        return false;
    }

    public int generation() {
        return generation.get();
    }

    /**
     * Blocks until a connection is open and logged in.
     *
     * @throws NodeException {@code TIMED_OUT} if the server stays silent, else {@code REFUSED} or {@code NOT_SENT}
     */
    public ServerConnection open(ServerConnection.Purpose purpose) {
        int started = generation();
        Server server = locator.locate().resolve();
        ServerConnection connection = server.newConnection();
        long startedAt = timer.nanoTime();
        try {
            return within(timeoutNanos(), server.address(), connection, () -> {
                if (started != generation()) {
                    throw new IOException("the attempt was overtaken");
                }
                connection.open(purpose);
                long connectedAt = timer.nanoTime();
                server.logIn(connection);
                lastOpening.loginNanos = timer.nanoTime() - connectedAt;
                if (locator.followsFailover()) {
                    requireMaster(connection);
                }
                lastOpening.totalNanos = timer.nanoTime() - startedAt;
                return connection;
            });
        } catch (NodeException failure) {
            locator.recheckMaster();
            throw failure;
        }
    }

    /**
     * One round trip, for one thread at a time. Calls in quick succession share a connection. Fails as {@link #open}
     * does.
     */
    public List<Reply> ask(List<Command> commands) {
        ServerConnection recent = cached.getAndSet(null);
        boolean reused = recent != null && recent.isOpen();
        ServerConnection connection = recent != null && reused ? recent : open(ServerConnection.Purpose.COMMANDS);
        List<Reply> replies;
        try {
            replies = within(timeoutNanos(), address(), connection, () -> RoundTrip.run(connection, commands));
        } catch (NodeException failure) {
            if (reused && failure.kind() != NodeException.Kind.TIMED_OUT) {
                return ask(commands);
            }
            throw failure;
        }
        cached.set(connection);
        if (dropAlarm != null) {
            dropAlarm.cancel();
        }
        dropAlarm = timer.after(KEEP_NANOS, this::dropCached);
        if (closed) {
            dropCached();
        }
        return replies;
    }

    /** Invalidates this generation, one of whose connections broke, fell silent or reached a replica. */
    public void invalidate(int failed) {
        generation.compareAndSet(failed, failed + 1);
        locator.recheckMaster();
    }

    public void recheckMaster() {
        locator.recheckMaster();
    }

    /** Invalidates the present generation, and aborts the attempts to connect that are under way. */
    public void invalidateAll() {
        generation.incrementAndGet();
        inUse.forEach(ServerConnection::close);
    }

    public void close() {
        closed = true;
        invalidateAll();
        dropCached();
        locator.close();
    }

    /** A replica would answer a read-only script from stale data. If ROLE is forbidden, the server passes as a master. */
    private static void requireMaster(ServerConnection connection) throws IOException {
        List<Reply> role = RoundTrip.run(connection, Command.of("ROLE")).items();
        if (!role.isEmpty() && "slave".equals(role.get(0).text())) {
            throw new IOException("it is a replica, though named as the master");
        }
    }

    private void dropCached() {
        ServerConnection connection = cached.getAndSet(null);
        if (connection != null) {
            connection.close();
        }
    }

    /** Closes the connection if the step fails or takes too long. */
    private <T> T within(long nanos, String address, ServerConnection connection, Step<T> step) {
        AtomicBoolean late = new AtomicBoolean();
        Scheduler.Alarm alarm = timer.after(nanos, () -> {
            late.set(true);
            connection.close();
        });
        inUse.add(connection);
        try {
            if (closed) {
                throw new IOException("the client is closed");
            }
            return step.run();
        } catch (NodeException known) {
            connection.close();
            throw known;
        } catch (ErrorReplyException refusal) {
            connection.close();
            throw NodeExceptions.refused(String.valueOf(refusal.getMessage()));
        } catch (IOException | RuntimeException | LinkageError failure) {
            connection.close();
            throw late.get() ? NodeExceptions.timedOut(address) : NodeExceptions.unreachable(address, failure);
        } finally {
            inUse.remove(connection);
            alarm.cancel();
        }
    }

    /** How long a connection took to open, and how much of that was the login's round trip. */
    private static final class Opening {
        volatile long totalNanos;
        volatile long loginNanos;
    }

    private interface Step<T> {
        T run() throws IOException;
    }
}
