package io.holdfast.internal.transport.pipeline;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.transport.connection.Connector;
import io.holdfast.internal.transport.connection.NodeExceptions;
import io.holdfast.internal.transport.connection.ServerConnection;
import io.holdfast.internal.util.WriteCoalescing;
import io.holdfast.spi.CallMode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One queue of calls, sent in batches on a pool of two connections.
 *
 * <p>A connection has one batch in flight, and the calls that arrive meanwhile form the next. So batches grow with the
 * load, and a call on an idle connection leaves at once, after a PING if that has been idle for long.
 * The second connection sends only a batch at least half as large as the one in
 * flight, unless that one is slow: small batches cost more in system calls and thread switches than they save in
 * waiting.
 *
 * <p>This object's lock guards the queue, the pool and the calls' state. Nothing is sent and no future is settled while
 * it is held: each step decides under the lock and acts after it. Whoever marks a call as claimed settles it.
 */
final class Pipeline {
    private static final int MAX_BATCH = 1024;
    private static final int MIN_SEND_AHEAD = 4;
    private static final int MAX_QUEUED = 1 << 18;
    private static final long SLOW_BATCH_NANOS = 5_000_000L;

    private final Connector connector;
    private final ReplicaAcks replicaAcks;
    private final List<PooledConnection> pool = List.of(new PooledConnection(), new PooledConnection());
    private final ArrayDeque<PendingCall> queue = new ArrayDeque<>();
    private final ConnectBackoff backoff = new ConnectBackoff();
    private final CallChecks checks;

    /** A connection is about to take what is queued, so no other need be started. */
    private boolean drainScheduled;

    /** How many batches are waking their callers. The queue waits for them, so that their next calls share a batch. */
    private int settling;

    private boolean connecting;
    private boolean recheckScheduled;
    private long lastLaunchAt;
    private int lastBatchSize;
    private boolean closed;

    Pipeline(Connector connector, ReplicaAcks replicaAcks) {
        this.connector = connector;
        this.replicaAcks = replicaAcks;
        this.checks = new CallChecks(connector.timer(), this, queue, pool, this::checkForSilence, this::expire);
    }

    CompletableFuture<ScriptReply> run(ScriptCall request, boolean asking) {
        PendingCall call = new PendingCall(request, asking);
        admit(call).run();
        return call.future;
    }

    /** Gives up on what is in flight, because the master is now elsewhere. */
    void moved() {
        List<Batch> inFlight;
        synchronized (this) {
            backoff.reset();
            inFlight = closeIdleConnections();
        }
        inFlight.forEach(batch -> batch.broken(new IOException("the master has changed")));
        advance();
    }

    void close() {
        List<Batch> inFlight;
        Runnable failQueued;
        synchronized (this) {
            closed = true;
            inFlight = closeIdleConnections();
            failQueued = failQueued(NodeExceptions.closed(connector.address()));
        }
        inFlight.forEach(batch -> batch.broken(new IOException("the client was closed")));
        failQueued.run();
        pool.forEach(pooled -> pooled.worker.shutdownNow());
    }

    private synchronized Runnable admit(PendingCall call) {
        long now = System.nanoTime();
        NodeException rejection = rejection(call, now);
        if (rejection != null) {
            return () -> call.fail(rejection);
        }
        checks.watch(call, now);
        // A caller that does its own I/O saves two thread hops. Under load it would waste a round trip on one call.
        if (call.request.mode() == CallMode.MAY_BLOCK && queue.isEmpty() && settling == 0 && lastBatchSize <= 1) {
            for (PooledConnection pooled : pool) {
                ServerConnection connection = pooled.idleConnection(connector.generation());
                if (connection != null) {
                    return launch(pooled, connection, List.of(call))::send;
                }
            }
        }
        queue.add(call);
        return WriteCoalescing.defer(this::advance) ? Pipeline::doNothing : nextStep();
    }

    private @Nullable NodeException rejection(PendingCall call, long now) {
        if (closed) {
            return NodeExceptions.closed(connector.address());
        }
        if (call.isLate(now)) {
            return neverSent();
        }
        if (queue.size() >= MAX_QUEUED) {
            return NodeExceptions.notSent(MAX_QUEUED + " requests are already waiting for " + connector.address());
        }
        if (isConnected()) {
            return null;
        }
        return connecting ? backoff.tooManyWaiting(queue.size(), now) : backoff.recentFailure(now);
    }

    private void advance() {
        Runnable step;
        synchronized (this) {
            step = nextStep();
        }
        step.run();
    }

    /** Gives the queue to an idle connection, or opens one, or fails the queued calls if neither can be done. */
    private Runnable nextStep() {
        if (queue.isEmpty() || drainScheduled || settling > 0 || waitsForLargerBatch()) {
            return Pipeline::doNothing;
        }
        PooledConnection spare = null;
        for (PooledConnection pooled : pool) {
            ServerConnection connection = pooled.idleConnection(connector.generation());
            if (connection != null) {
                return scheduleDrain(pooled, connection);
            }
            if (spare == null && pooled.connection == null) {
                spare = pooled;
            }
        }
        if (spare == null || connecting) {
            return Pipeline::doNothing;
        }
        long now = System.nanoTime();
        NodeException failure = backoff.recentFailure(now);
        if (failure != null) {
            return isConnected() ? Pipeline::doNothing : failQueued(failure);
        }
        connecting = true;
        backoff.attempting(now);
        PooledConnection chosen = spare;
        int generation = connector.generation();
        ServerConnection untested = chosen.takeUntested(generation);
        return () -> chosen.worker.execute(() -> connect(chosen, untested, generation));
    }

    private Runnable scheduleDrain(PooledConnection pooled, ServerConnection connection) {
        drainScheduled = true;
        return connection.blocks() ? () -> pooled.worker.execute(() -> drain(pooled)) : () -> drain(pooled);
    }

    private boolean waitsForLargerBatch() {
        int inFlight = 0;
        for (PooledConnection pooled : pool) {
            inFlight += pooled.batch == null ? 0 : pooled.batch.calls.size();
        }
        long slowAt = lastLaunchAt + SLOW_BATCH_NANOS;
        if (2 * queue.size() >= inFlight || System.nanoTime() - slowAt >= 0) {
            return false;
        }
        if (!recheckScheduled) {
            recheckScheduled = true;
            connector.timer().at(slowAt, this::recheck);
        }
        return true;
    }

    private void recheck() {
        synchronized (this) {
            recheckScheduled = false;
        }
        advance();
    }

    private void connect(PooledConnection pooled, @Nullable ServerConnection untested, int openedIn) {
        if (untested != null && connector.answersPing(untested, openedIn)) {
            endAttempt(pooled, openedIn, untested, null);
            advance();
            return;
        }
        int generation = connector.generation();
        ServerConnection connection = null;
        NodeException failure = null;
        synchronized (this) {
            pooled.info = null;
        }
        try {
            connection = connector.open(ServerConnection.Purpose.COMMANDS);
        } catch (NodeException failed) {
            failure = failed;
        } finally {
            endAttempt(pooled, generation, connection, failure);
        }
        advance();
    }

    private synchronized void endAttempt(
            PooledConnection pooled,
            int generation,
            @Nullable ServerConnection connection,
            @Nullable NodeException failure) {
        connecting = false;
        if (connection != null && closed) {
            connection.close();
        } else if (connection != null) {
            pooled.connected(connection, generation);
            backoff.reset();
        } else if (failure != null && generation == connector.generation()) {
            if (failure.kind() == NodeException.Kind.TIMED_OUT) {
                backoff.fellSilent(connector.address());
            } else {
                backoff.failed(failure, System.nanoTime());
            }
        }
    }

    private void drain(PooledConnection pooled) {
        List<PendingCall> late = new ArrayList<>();
        Batch batch = null;
        Runnable rest;
        synchronized (this) {
            drainScheduled = false;
            ServerConnection connection = pooled.idleConnection(connector.generation());
            if (connection != null) {
                List<PendingCall> calls = takeQueued(late);
                batch = calls.isEmpty() ? null : launch(pooled, connection, calls);
            }
            rest = nextStep();
        }
        late.forEach(call -> call.fail(neverSent()));
        rest.run();
        if (batch != null) {
            batch.send();
        }
    }

    private List<PendingCall> takeQueued(List<PendingCall> late) {
        List<PendingCall> calls = new ArrayList<>(Math.min(queue.size(), MAX_BATCH));
        long now = System.nanoTime();
        while (calls.size() < MAX_BATCH && !queue.isEmpty()) {
            PendingCall call = queue.remove();
            if (call.claimed) {
                continue;
            }
            call.claimed = call.isLate(now);
            (call.claimed ? late : calls).add(call);
        }
        return calls;
    }

    private Batch launch(PooledConnection pooled, ServerConnection connection, List<PendingCall> calls) {
        Batch batch = new Batch(pooled, connection, calls, replicaAcks, connector.timer(), this::finish);
        pooled.batch = batch;
        lastLaunchAt = System.nanoTime();
        lastBatchSize = calls.size();
        return batch;
    }

    /** Frees or drops the connection before it settles any call, so that a caller's next call sees its true state. */
    private void finish(Batch batch, @Nullable Throwable failure) {
        PooledConnection pooled = batch.pooled;
        List<PendingCall> claimed = new ArrayList<>(batch.calls.size());
        ServerConnection unusable = null;
        synchronized (this) {
            if (pooled.batch != batch) {
                return;
            }
            pooled.batchEnded();
            batch.keepInfo();
            if (failure != null || closed || batch.outdatesConnection()) {
                connector.invalidate(pooled.generation);
                unusable = pooled.connection;
                pooled.connection = null;
            }
            claimOrRequeue(batch, claimed);
            settling += claimed.size() > 1 ? 1 : 0;
        }
        try {
            if (unusable != null) {
                unusable.close();
            } else if (batch.lacksExplicitAcks()) {
                connector.recheckMaster();
            }
            settle(batch, claimed, failure);
        } finally {
            Runnable step;
            synchronized (this) {
                settling -= claimed.size() > 1 ? 1 : 0;
                step = nextStep();
            }
            step.run();
        }
    }

    private void settle(Batch batch, List<PendingCall> claimed, @Nullable Throwable failure) {
        NodeException lost = failure == null ? null : NodeExceptions.lost(connector.address(), failure);
        for (int at = claimed.size() - 1; at >= 0; at--) {
            PendingCall call = claimed.get(at);
            if (!batch.answer(call) && lost != null) {
                call.fail(lost);
            }
            if (at >= MIN_SEND_AHEAD && at <= claimed.size() / 2) {
                sendAhead(batch.pooled, at);
            }
        }
    }

    /**
     * Sends the next calls of the first half of a batch's callers while the other half is still being woken. That way
     * Redis and the callers work at the same time instead of in turns.
     */
    private void sendAhead(PooledConnection settled, int unsettled) {
        PooledConnection other = pool.get(pool.get(0) == settled ? 1 : 0);
        Runnable step;
        synchronized (this) {
            ServerConnection connection =
                    drainScheduled || queue.size() < unsettled ? null : other.idleConnection(connector.generation());
            step = connection == null ? Pipeline::doNothing : scheduleDrain(other, connection);
        }
        step.run();
    }

    /** Goes backwards, which keeps the order of the calls that return to the head of the queue. */
    private void claimOrRequeue(Batch batch, List<PendingCall> claimed) {
        for (int at = batch.calls.size() - 1; at >= 0; at--) {
            PendingCall call = batch.calls.get(at);
            if (call.claimed) {
                continue;
            }
            if (batch.missedScript(call) && !closed) {
                batch.giveBack(call);
                queue.addFirst(call);
            } else {
                call.claimed = true;
                claimed.add(call);
            }
        }
    }

    /**
     * Runs when half of a call's time has passed. A connection that worked before and is now silent may have been
     * dropped by the network. Closing it now leaves the other half for a retry on a new one.
     */
    private void checkForSilence(PendingCall call) {
        Batch batch;
        synchronized (this) {
            if (call.claimed) {
                return;
            }
            batch = call.batch;
            if (batch == null
                    || !batch.pooled.reused
                    || call.request.urgent()
                    || !batch.isWorthResendingAfter(connector.silenceNanos())) {
                return;
            }
        }
        batch.broken(new IOException("it has fallen silent"));
    }

    /**
     * Fails a call at its deadline. The connection is closed only when its whole batch has expired, so that one short
     * deadline does not fail the other calls.
     */
    private void expire(PendingCall call) {
        Batch batch;
        boolean abandoned;
        synchronized (this) {
            if (call.claimed) {
                return;
            }
            call.claimed = true;
            batch = call.batch;
            abandoned = batch != null && --batch.awaited == 0;
            if (abandoned) {
                backoff.fellSilent(connector.address());
            }
            while (!queue.isEmpty() && queue.element().claimed) {
                queue.remove();
            }
        }
        if (batch == null) {
            call.fail(neverSent());
            return;
        }
        if (abandoned) {
            batch.broken(new TimeoutException());
        }
        if (!batch.answer(call)) {
            call.fail(NodeExceptions.timedOut(connector.address()));
        }
    }

    private Runnable failQueued(NodeException failure) {
        List<PendingCall> calls = queue.stream().filter(call -> !call.claimed).toList();
        calls.forEach(call -> call.claimed = true);
        queue.clear();
        return () -> calls.forEach(call -> call.fail(failure));
    }

    /** Returns the batches that are in flight on the other connections. */
    private List<Batch> closeIdleConnections() {
        pool.forEach(PooledConnection::closeIfIdle);
        return pool.stream()
                .map(pooled -> pooled.batch)
                .filter(Objects::nonNull)
                .toList();
    }

    private boolean isConnected() {
        for (PooledConnection pooled : pool) {
            if (pooled.connection != null) {
                return true;
            }
        }
        return false;
    }

    private static void doNothing() {}

    private NodeException neverSent() {
        return NodeExceptions.notSent("no connection to " + connector.address() + " was ready in time");
    }
}
