package io.holdfast.redisson;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * The calls that want the same number of replica acks. Redisson gives each request a pooled connection to itself, so a
 * burst would take one round trip per call. Here a few flights are under way at most, and the calls that pile up behind
 * them leave together.
 */
final class ScriptLane {
    private static final int MAX_FLIGHTS = 4;
    private static final int MAX_CALLS_PER_FLIGHT = 256;

    private final Connector connector;
    private final int replicaAcks;
    private final Duration commandTimeout;
    private final Queue<Seat> waiting = new ArrayDeque<>();
    private int flights;

    ScriptLane(Connector connector, int replicaAcks, Duration commandTimeout) {
        this.connector = connector;
        this.replicaAcks = replicaAcks;
        this.commandTimeout = commandTimeout;
    }

    void add(ScriptCall call, Requests.Request<ScriptReply> request) {
        synchronized (this) {
            waiting.add(new Seat(call, request));
            if (flights == MAX_FLIGHTS) {
                return;
            }
            flights++;
        }
        flyUntilEmpty();
    }

    private void flyUntilEmpty() {
        for (List<Seat> seats = board(); !seats.isEmpty(); seats = board()) {
            CompletableFuture<?> settled = fly(seats);
            if (!settled.isDone()) {
                Requests.onSettled(settled, (ignored, failure) -> flyUntilEmpty());
                return;
            }
        }
    }

    /** The next calls, or none, which ends this flight's turn. */
    private synchronized List<Seat> board() {
        List<Seat> seats = new ArrayList<>();
        while (!waiting.isEmpty() && seats.size() < MAX_CALLS_PER_FLIGHT) {
            Seat seat = waiting.remove();
            if (!seat.outcome().isDone()) {
                seats.add(seat);
            }
        }
        if (seats.isEmpty()) {
            flights--;
        }
        return seats;
    }

    private CompletableFuture<?> fly(List<Seat> seats) {
        Requests.onSettled(connector.client(), (client, failure) -> {
            if (failure == null) {
                new Flight(client, connector.address(), replicaAcks, commandTimeout).send(seats);
            } else {
                seats.forEach(seat -> seat.fail((NodeException) failure));
            }
        });
        return CompletableFuture.allOf(seats.stream().map(Seat::outcome).toArray(CompletableFuture<?>[]::new));
    }
}
