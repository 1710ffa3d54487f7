package io.holdfast.redisson;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptReply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.api.BatchOptions;
import org.redisson.api.RBatch;
import org.redisson.api.RScript;
import org.redisson.api.RScriptAsync;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.codec.ByteArrayCodec;

/** Scripts that go to the master together on one connection, followed by one WAIT if they want acks. */
final class Flight {
    private final RedissonClient client;
    private final String address;
    private final int replicaAcks;
    private final Duration patience;

    Flight(RedissonClient client, String address, int replicaAcks, Duration commandTimeout) {
        this.client = client;
        this.address = address;
        this.replicaAcks = replicaAcks;
        this.patience = ConnectionGuard.outlasting(commandTimeout);
    }

    void send(List<Seat> booked) {
        List<Seat> seats =
                booked.stream().filter(seat -> seat.request().depart()).toList();
        try {
            if (seats.size() == 1 && replicaAcks == 0) {
                Requests.onSettled(seats.get(0).evaluate(scripts()), (reply, failure) -> land(seats, 0, failure));
            } else if (!seats.isEmpty()) {
                sendBatch(seats);
            }
        } catch (RuntimeException failure) {
            seats.forEach(seat -> seat.fail(Failures.lost(address, failure)));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each seat keeps its own reply.
    private void sendBatch(List<Seat> seats) {
        RBatch batch = batchFor(seats);
        RScriptAsync scripts = batch.getScript(ByteArrayCodec.INSTANCE);
        for (Seat seat : seats) {
            seat.evaluate(scripts);
        }
        Requests.onSettled(
                batch.executeAsync().toCompletableFuture(),
                (result, failure) -> land(seats, failure == null ? result.getSyncedSlaves() : 0, failure));
    }

    private void land(List<Seat> seats, int synced, @Nullable Throwable flightFailure) {
        // One failed script fails Redisson's whole batch, which hides WAIT's count. The others go again without it.
        boolean countHidden =
                replicaAcks > 0 && flightFailure != null && !seats.stream().allMatch(Seat::answered);
        List<Seat> again = new ArrayList<>();
        Set<Script> missing = new HashSet<>();
        for (Seat seat : seats) {
            if (seat.answered()) {
                if (countHidden) {
                    seat.keepUnconfirmed();
                    again.add(seat);
                } else {
                    seat.outcome().complete(new ScriptReply(seat.text(), synced >= replicaAcks));
                }
            } else if (!seat.outcome().isDone()) {
                NodeException failure = Failures.ofRequest(address, seat.failure(flightFailure));
                if (String.valueOf(failure.getMessage()).startsWith("NOSCRIPT")) {
                    missing.add(seat.script());
                    again.add(seat);
                } else {
                    seat.fail(failure);
                }
            }
        }
        if (!again.isEmpty()) {
            loadAndSend(missing, again);
        }
    }

    /** EVAL would not do: in a batch, Redisson turns it into EVALSHA if it believes that the server has the script. */
    private void loadAndSend(Set<Script> missing, List<Seat> seats) {
        CompletableFuture<?>[] loads = missing.stream()
                .map(script -> scripts()
                        .scriptLoadAsync(script.name(), script.source())
                        .toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new);
        Requests.onSettled(CompletableFuture.allOf(loads), (loaded, failure) -> {
            if (failure == null) {
                send(seats);
            } else {
                seats.forEach(seat -> seat.fail(Failures.ofRequest(address, failure)));
            }
        });
    }

    /** A batch that ends in a WAIT, if acks are wanted. */
    RBatch batchFor(List<Seat> seats) {
        BatchOptions options =
                BatchOptions.defaults().retryAttempts(0).responseTimeout(patience.toMillis(), TimeUnit.MILLISECONDS);
        if (replicaAcks > 0) {
            long nanosLeft = seats.stream()
                    .mapToLong(seat -> seat.request().nanosLeft())
                    .min()
                    .orElseThrow();
            // WAIT takes a timeout of zero to mean for ever.
            options.sync(replicaAcks, Duration.ofMillis(Math.max(1, TimeUnit.NANOSECONDS.toMillis(nanosLeft) / 2)));
        }
        return client.createBatch(options);
    }

    RScript scripts() {
        return client.getScript(OptionalOptions.defaults()
                .codec(ByteArrayCodec.INSTANCE)
                .retryAttempts(0)
                .timeout(patience));
    }
}
