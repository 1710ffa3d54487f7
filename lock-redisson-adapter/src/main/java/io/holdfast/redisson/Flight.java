package io.holdfast.redisson;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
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
        List<Seat> seats = booked.stream().filter(seat -> seat.request.depart()).toList();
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
        BatchOptions options =
                BatchOptions.defaults().retryAttempts(0).responseTimeout(patience.toMillis(), TimeUnit.MILLISECONDS);
        if (replicaAcks > 0) {
            long nanosLeft = seats.stream()
                    .mapToLong(seat -> seat.request.nanosLeft())
                    .min()
                    .orElseThrow();
            // WAIT takes a timeout of zero to mean for ever.
            options.sync(replicaAcks, Duration.ofMillis(Math.max(1, TimeUnit.NANOSECONDS.toMillis(nanosLeft) / 2)));
        }
        RBatch batch = client.createBatch(options);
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
                String text = seat.text();
                if (countHidden) {
                    seat.unconfirmed = text;
                    again.add(seat);
                } else {
                    seat.outcome().complete(new ScriptReply(text, synced >= replicaAcks));
                }
            } else if (!seat.outcome().isDone()) {
                NodeException failure = Failures.ofRequest(address, seat.failure(flightFailure));
                if (String.valueOf(failure.getMessage()).startsWith("NOSCRIPT")) {
                    missing.add(seat.call.script());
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

    private RScript scripts() {
        return client.getScript(OptionalOptions.defaults()
                .codec(ByteArrayCodec.INSTANCE)
                .retryAttempts(0)
                .timeout(patience));
    }

    /** One call and what has come of it so far. */
    static final class Seat {
        private final ScriptCall call;
        private final Requests.Request<ScriptReply> request;
        private volatile CompletableFuture<Object> reply = new CompletableFuture<>();

        /** The answer of an earlier run, for which the replicas' confirmation is still sought. */
        private volatile @Nullable String unconfirmed;

        Seat(ScriptCall call, Requests.Request<ScriptReply> request) {
            this.call = call;
            this.request = request;
        }

        CompletableFuture<ScriptReply> outcome() {
            return request.outcome();
        }

        /** An earlier answer stands only if no second copy can still be on its way. */
        void fail(NodeException failure) {
            String text = unconfirmed;
            if (text == null || failure.leavesDoubt()) {
                outcome().completeExceptionally(failure);
            } else {
                outcome().complete(new ScriptReply(text, false));
            }
        }

        /** Keys given as bytes reach the server unchanged, and READ_WRITE means the master in every read mode. */
        private CompletableFuture<Object> evaluate(RScriptAsync scripts) {
            CompletableFuture<Object> sent = scripts.evalShaAsync(
                            RScript.Mode.READ_WRITE,
                            call.script().sha1(),
                            RScript.ReturnType.VALUE,
                            List.<Object>copyOf(call.keys()),
                            call.args().toArray())
                    .toCompletableFuture();
            reply = sent;
            request.carriedBy(sent);
            return sent;
        }

        private boolean answered() {
            return reply.isDone() && !reply.isCompletedExceptionally();
        }

        private String text() {
            Object value = reply.join();
            return value instanceof byte[] bytes ? new String(bytes, StandardCharsets.UTF_8) : String.valueOf(value);
        }

        /** Redisson reports errors that it could retry, such as LOADING, only on the batch. */
        private Throwable failure(@Nullable Throwable flightFailure) {
            Throwable own = reply.handle((value, failure) -> failure).getNow(flightFailure);
            return own == null ? new CompletionException("No reply in the batch.", null) : own;
        }
    }
}
