package io.holdfast.internal.node;

import io.holdfast.spi.CallMode;
import java.util.List;

/**
 * One run of a script.
 *
 * @param keys none for a question about the server itself; not always valid UTF-8
 * @param replicaAcks how many replicas must confirm, by WAIT on the connection that ran the script; 0 for no WAIT
 * @param deadlineNanos by {@link System#nanoTime()}; a call that is still queued then is never sent
 */
public record ScriptCall(
        Script script, List<byte[]> keys, List<byte[]> args, int replicaAcks, long deadlineNanos, CallMode mode) {

    /** The same call, for a thread other than its caller's. */
    public ScriptCall nonBlocking() {
        return new ScriptCall(script, keys, args, replicaAcks, deadlineNanos, CallMode.NON_BLOCKING);
    }
}
