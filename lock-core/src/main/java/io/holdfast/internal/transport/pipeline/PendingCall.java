package io.holdfast.internal.transport.pipeline;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A call on its way through a {@link Pipeline}, whose lock guards the fields that change. */
final class PendingCall {
    final ScriptCall request;

    /** It goes to a cluster node that is importing its slot, and so follows an ASKING each time it is sent. */
    final boolean asking;

    final CompletableFuture<ScriptReply> future = new CompletableFuture<>();

    /** When it is next looked at: first for a silent connection, when half of its time has passed, and then at its deadline. */
    long checkAt;

    /** Null while the call is queued, when it is certain not to have run. */
    @Nullable
    Batch batch;

    /** The place of its reply in the batch. */
    int index;

    /** Null if it goes by itself in that batch. */
    @Nullable
    BulkCall bulkCall;

    int indexInBulk;

    /** A bulk script has done nothing for it, so it goes by itself. */
    boolean declined;

    /** In that batch, its script is sent whole. */
    boolean withSource;

    /** The server did not know the script. */
    boolean needsSource;

    /** Set by the one thread that will settle the future, which it does after leaving the lock. */
    boolean claimed;

    PendingCall(ScriptCall request, boolean asking) {
        this.request = request;
        this.asking = asking;
    }

    boolean isLate(long now) {
        return now - request.deadlineNanos() >= 0;
    }

    void succeed(ScriptReply reply) {
        future.complete(reply);
    }

    void fail(NodeException failure) {
        future.completeExceptionally(failure);
    }
}
