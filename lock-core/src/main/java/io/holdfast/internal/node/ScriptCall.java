package io.holdfast.internal.node;

import io.holdfast.spi.CallMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a script.
 *
 * @param keys every key that the script touches, and none only for {@link Script#TIME}; not always valid UTF-8
 * @param replicaAcks how many replicas must confirm, by WAIT on the connection that ran the script: 0 for no WAIT, or
 *     {@link #LISTED_REPLICAS}
 * @param deadlineNanos by {@link System#nanoTime()}; a call that is still queued then is never sent
 * @param readBack what to read after the script, on its connection
 * @param urgent whether it travels on connections that other calls never hold up
 * @param bulk the script in which it may go together with others, or null
 */
public record ScriptCall(
        Script script,
        List<byte[]> keys,
        List<byte[]> args,
        int replicaAcks,
        long deadlineNanos,
        CallMode mode,
        @Nullable ReadBack readBack,
        boolean urgent,
        @Nullable BulkScript bulk) {
    /** Every replica that the Sentinels or the cluster list, or fewer if they still name this master. */
    public static final int LISTED_REPLICAS = -1;

    public ScriptCall(
            Script script, List<byte[]> keys, List<byte[]> args, int replicaAcks, long deadlineNanos, CallMode mode) {
        this(script, keys, args, replicaAcks, deadlineNanos, mode, null, false, null);
    }

    /** The same call, for a thread other than its caller's. */
    public ScriptCall nonBlocking() {
        return new ScriptCall(
                script, keys, args, replicaAcks, deadlineNanos, CallMode.NON_BLOCKING, readBack, urgent, bulk);
    }

    public ScriptCall followedBy(@Nullable ReadBack read) {
        return new ScriptCall(script, keys, args, replicaAcks, deadlineNanos, mode, read, urgent, bulk);
    }

    public ScriptCall asUrgent() {
        return new ScriptCall(script, keys, args, replicaAcks, deadlineNanos, mode, readBack, true, bulk);
    }

    public ScriptCall inBulk(@Nullable BulkScript together) {
        return together == null
                ? this
                : new ScriptCall(script, keys, args, replicaAcks, deadlineNanos, mode, readBack, urgent, together);
    }
}
