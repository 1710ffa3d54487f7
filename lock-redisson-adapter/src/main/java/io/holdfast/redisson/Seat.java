package io.holdfast.redisson;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.Slots;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;
import org.redisson.api.RScriptAsync;

/** One call and what has come of it so far. */
final class Seat {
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

    Requests.Request<ScriptReply> request() {
        return request;
    }

    Script script() {
        return call.script();
    }

    /** A text in the call's cluster slot. Redisson would find the slot by way of the JVM's default charset. */
    String routingKey() {
        int slot = call.keys().isEmpty() ? 0 : Slots.of(call.keys().get(0));
        return new String(Slots.tag(slot), StandardCharsets.US_ASCII);
    }

    /** Keeps the answer, in case running the script again brings no better one. */
    void keepUnconfirmed() {
        unconfirmed = text();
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
    CompletableFuture<Object> evaluate(RScriptAsync scripts) {
        CompletableFuture<Object> sent = scripts.evalShaAsync(
                        routingKey(),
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

    boolean answered() {
        return reply.isDone() && !reply.isCompletedExceptionally();
    }

    String text() {
        Object value = reply.join();
        return value instanceof byte[] bytes ? new String(bytes, StandardCharsets.UTF_8) : String.valueOf(value);
    }

    /** Redisson reports errors that it could retry, such as LOADING, only on the batch. */
    Throwable failure(@Nullable Throwable flightFailure) {
        Throwable own = reply.handle((value, failure) -> failure).getNow(flightFailure);
        return own == null ? new CompletionException("No reply in the batch.", null) : own;
    }
}
