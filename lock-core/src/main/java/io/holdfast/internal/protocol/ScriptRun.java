package io.holdfast.internal.protocol;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.util.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** One call of {@link Master#run}, with its retry. */
final class ScriptRun<T> implements Futures.Handler<ScriptReply> {
    private final RedisNode node;
    private final ServerChecks checks;
    private final ScriptCall call;
    private final Consumer<NodeException> onFailure;
    private final Function<ScriptReply, T> read;
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private volatile boolean repeated;

    ScriptRun(
            RedisNode node,
            ServerChecks checks,
            ScriptCall call,
            Consumer<NodeException> onFailure,
            Function<ScriptReply, T> read) {
        this.node = node;
        this.checks = checks;
        this.call = call;
        this.onFailure = onFailure;
        this.read = read;
    }

    CompletableFuture<T> start() {
        Futures.then(node.run(call), this);
        return result;
    }

    @Override
    public void onValue(ScriptReply reply) {
        checks.validateIfDue();
        try {
            result.complete(read.apply(reply));
        } catch (RuntimeException unusable) {
            fail(unusable);
        }
    }

    @Override
    public void onFailure(Throwable cause) {
        if (cause instanceof NodeException known) {
            onFailure.accept(known);
            if (!repeated && isWorthRepeating(known)) {
                repeated = true;
                Futures.then(node.run(call.nonBlocking()), this);
                return;
            }
        }
        fail(cause);
    }

    private void fail(Throwable cause) {
        result.completeExceptionally(MasterFailure.of(node.address(), cause));
    }

    private static boolean isWorthRepeating(NodeException failure) {
        return failure.kind() == NodeException.Kind.CONNECTION_LOST
                || (failure.kind() == NodeException.Kind.REFUSED
                        && NodeException.outdatesConnection(String.valueOf(failure.getMessage())));
    }
}
