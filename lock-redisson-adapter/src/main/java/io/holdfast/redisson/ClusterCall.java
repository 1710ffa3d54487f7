package io.holdfast.redisson;

import io.holdfast.internal.node.Detours;
import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.util.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.redisson.api.RBatch;
import org.redisson.api.RScriptAsync;
import org.redisson.client.codec.ByteArrayCodec;

/**
 * One script on a cluster, where Redisson finds the master and follows MOVED and ASK. It travels alone: a batch that
 * spans masters adds up their WAITs, and blames one master's error on the scripts of all.
 */
final class ClusterCall {
    private static final String WITNESS = "return 1";

    private final Seat seat;
    private final int replicaAcks;
    private final Detours detours;
    private final Scheduler timer;
    private final String address;

    /** A redirected script is run again in the hope that Redisson has caught up, while there is time for two WAITs. */
    private final long lastRepeatAt;

    private boolean loadedAtOwner;
    private boolean loadedEverywhere;

    ClusterCall(ScriptCall call, Requests.Request<ScriptReply> request, Scheduler timer, String address) {
        this.seat = new Seat(call, request);
        this.replicaAcks = call.replicaAcks();
        this.detours = new Detours(call.deadlineNanos());
        this.timer = timer;
        this.address = address;
        this.lastRepeatAt = System.nanoTime() + request.nanosLeft() / 3;
    }

    void start(Connector connector, Duration commandTimeout) {
        Requests.onSettled(connector.client(), (client, failure) -> {
            if (failure == null) {
                send(new Flight(client, address, replicaAcks, commandTimeout));
            } else {
                seat.fail((NodeException) failure);
            }
        });
    }

    private void send(Flight flight) {
        if (!seat.request().depart()) {
            return;
        }
        try {
            if (replicaAcks > 0) {
                sendWithWait(flight);
            } else {
                Requests.onSettled(seat.evaluate(flight.scripts()), (reply, failure) -> {
                    if (failure == null) {
                        succeed(true);
                    } else {
                        failed(flight, failure);
                    }
                });
            }
        } catch (RuntimeException failure) {
            seat.fail(Failures.lost(address, failure));
        }
    }

    /**
     * When Redisson redirects a batch it keeps the first node's answer to WAIT, which says nothing of the script. So a
     * command that no node redirects goes between the two: only a script that was answered before it ran on that node.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The seat keeps its reply.
    private void sendWithWait(Flight flight) {
        RBatch batch = flight.batchFor(List.of(seat));
        RScriptAsync scripts = batch.getScript(ByteArrayCodec.INSTANCE);
        seat.evaluate(scripts);
        CompletableFuture<Boolean> ranBeforeWait = scripts.scriptLoadAsync(seat.routingKey(), WITNESS)
                .toCompletableFuture()
                .handle((sha, failure) -> failure == null && seat.answered());
        Requests.onSettled(batch.executeAsync().toCompletableFuture(), (result, failure) -> {
            if (!seat.answered()) {
                failed(flight, seat.failure(failure));
            } else if (failure != null) {
                succeed(false);
            } else if (ranBeforeWait.getNow(false)) {
                succeed(result.getSyncedSlaves() >= replicaAcks);
            } else if (System.nanoTime() - lastRepeatAt > 0) {
                succeed(false);
            } else {
                seat.keepUnconfirmed();
                sendAgain(flight, Failures.redirected());
            }
        });
    }

    private void succeed(boolean acknowledged) {
        seat.outcome().complete(new ScriptReply(seat.text(), acknowledged));
    }

    private void failed(Flight flight, Throwable cause) {
        if (seat.outcome().isDone()) {
            return;
        }
        NodeException failure = Failures.ofClusterRequest(address, cause);
        if (String.valueOf(failure.getMessage()).startsWith("NOSCRIPT")) {
            load(flight, failure);
        } else if (Detours.turnedAway(failure)) {
            sendAgain(flight, failure);
        } else {
            seat.fail(Detours.sorted(failure));
        }
    }

    /**
     * If the script is missed again, the call was redirected, and Redisson does not tell where to. Then every node is
     * given the script, and none is waited for, since one may be frozen.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The next try shows whether it has arrived.
    private void load(Flight flight, NodeException missed) {
        String source = seat.script().source();
        if (loadedAtOwner) {
            if (!loadedEverywhere) {
                loadedEverywhere = true;
                flight.scripts().scriptLoadAsync(source);
            }
            sendAgain(flight, missed);
            return;
        }
        loadedAtOwner = true;
        CompletableFuture<String> loaded =
                flight.scripts().scriptLoadAsync(seat.routingKey(), source).toCompletableFuture();
        Requests.onSettled(loaded, (sha, failure) -> {
            if (failure == null) {
                send(flight);
            } else {
                failed(flight, failure);
            }
        });
    }

    private void sendAgain(Flight flight, NodeException reason) {
        long pause = detours.nextPauseNanos();
        if (pause < 0) {
            seat.fail(Detours.exhausted(reason));
        } else {
            timer.after(pause, () -> send(flight));
        }
    }
}
