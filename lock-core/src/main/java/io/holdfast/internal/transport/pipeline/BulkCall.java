package io.holdfast.internal.transport.pipeline;

import io.holdfast.internal.node.BulkScript;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.transport.connection.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** Calls of one batch that go as one run of their {@link BulkScript}. */
final class BulkCall {
    /** A call that the script declines loses a round trip. With fewer calls, the saving is not worth that risk. */
    static final int FEWEST_CALLS = 3;

    /** A script holds up the whole server. */
    private static final int MOST_CALLS = 64;

    /** Limits the search for a call's companions, where many calls differ in their leases. */
    private static final int MOST_OPEN = 8;

    private final BulkScript bulk;
    private final List<PendingCall> calls = new ArrayList<>();

    private BulkCall(BulkScript bulk) {
        this.bulk = bulk;
    }

    /** Sets {@link PendingCall#bulkCall} for the calls that can go together. */
    static void gather(List<PendingCall> calls, Predicate<PendingCall> excluded) {
        List<BulkCall> open = new ArrayList<>(2);
        for (PendingCall call : calls) {
            BulkScript bulk = call.request.bulk();
            if (bulk != null && !call.declined && !excluded.test(call)) {
                companionsOf(call.request, bulk, open).calls.add(call);
            }
        }
        open.forEach(BulkCall::seal);
    }

    PendingCall first() {
        return calls.get(0);
    }

    Script script() {
        return bulk.script();
    }

    boolean needsSource() {
        for (PendingCall call : calls) {
            if (call.needsSource) {
                return true;
            }
        }
        return false;
    }

    List<byte[]> keys() {
        List<byte[]> keys = new ArrayList<>(calls.size() * bulk.ownKeys().size() + 1);
        for (PendingCall call : calls) {
            pick(call.request.keys(), bulk.ownKeys(), keys);
        }
        pick(first().request.keys(), bulk.sharedKeys(), keys);
        return keys;
    }

    List<byte[]> args() {
        List<byte[]> args = new ArrayList<>(
                bulk.sharedArgs().size() + calls.size() * bulk.ownArgs().size());
        pick(first().request.args(), bulk.sharedArgs(), args);
        for (PendingCall call : calls) {
            pick(call.request.args(), bulk.ownArgs(), args);
        }
        return args;
    }

    boolean fits(Reply reply) {
        return reply.value() instanceof List<?> parts && parts.size() == calls.size();
    }

    /** One call's part of the reply. An error is that of each call. */
    static Reply partOf(Reply reply, PendingCall call) {
        return reply.value() instanceof List<?> parts ? Reply.of(parts.get(call.indexInBulk)) : reply;
    }

    /** Whether nothing was done for this call. One key that the server refuses must not spoil the others. */
    static boolean declines(Reply reply, PendingCall call) {
        String error = reply.error();
        return error == null
                ? reply.value() instanceof List<?> parts && !(parts.get(call.indexInBulk) instanceof byte[])
                : error.startsWith("NOPERM") || error.contains("CROSSSLOT");
    }

    private static BulkCall companionsOf(ScriptCall call, BulkScript bulk, List<BulkCall> open) {
        for (int at = open.size() - 1; at >= 0; at--) {
            if (open.get(at).admits(call, bulk)) {
                return open.get(at);
            }
        }
        if (open.size() == MOST_OPEN) {
            open.remove(0).seal();
        }
        BulkCall started = new BulkCall(bulk);
        open.add(started);
        return started;
    }

    private boolean admits(ScriptCall call, BulkScript other) {
        return calls.size() < MOST_CALLS
                && bulk.equals(other)
                && agree(call.args(), first().request.args(), bulk.sharedArgs())
                && agree(call.keys(), first().request.keys(), bulk.sharedKeys());
    }

    private void seal() {
        if (calls.size() >= FEWEST_CALLS) {
            for (int at = 0; at < calls.size(); at++) {
                calls.get(at).bulkCall = this;
                calls.get(at).indexInBulk = at;
            }
        }
    }

    private static boolean agree(List<byte[]> one, List<byte[]> other, List<Integer> indexes) {
        for (int at = 0; at < indexes.size(); at++) {
            if (!Arrays.equals(one.get(indexes.get(at)), other.get(indexes.get(at)))) {
                return false;
            }
        }
        return true;
    }

    private static void pick(List<byte[]> from, List<Integer> indexes, List<byte[]> into) {
        for (int at = 0; at < indexes.size(); at++) {
            into.add(from.get(indexes.get(at)));
        }
    }
}
