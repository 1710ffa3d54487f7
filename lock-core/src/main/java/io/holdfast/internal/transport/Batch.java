package io.holdfast.internal.transport;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Calls that go out on one wire with one flush, followed by one WAIT if they need replica acks. */
final class Batch implements Wire.Replies {
    private static final Command ASKING = Command.of("ASKING");

    final Lane lane;
    final List<PendingCall> calls;

    private final Wire wire;
    private final BiConsumer<Batch, @Nullable Throwable> onEnd;
    private final boolean[] withSource;
    private final int acks;
    private final Reply[] replies;
    private volatile int received;

    /** The reply to the ASKING before the script whose reply is next. */
    private @Nullable Reply toAsking;

    /** How many calls have not yet timed out. Guarded by the pipeline. */
    int awaited;

    /** Made under the pipeline's lock. {@code onEnd} is told, at least once, of the last reply or of a failure. */
    Batch(Lane lane, Wire wire, List<PendingCall> calls, BiConsumer<Batch, @Nullable Throwable> onEnd) {
        this.lane = lane;
        this.wire = wire;
        this.calls = calls;
        this.onEnd = onEnd;
        awaited = calls.size();
        withSource = new boolean[calls.size()];
        Script loaded = null;
        int mostAcks = 0;
        for (int at = 0; at < calls.size(); at++) {
            PendingCall call = calls.get(at);
            call.batch = this;
            call.index = at;
            mostAcks = Math.max(mostAcks, call.request.replicaAcks());
            // One EVAL teaches the server the script for the calls behind it.
            if (call.needsSource && !call.request.script().equals(loaded)) {
                withSource[at] = true;
                loaded = call.request.script();
            }
        }
        acks = mostAcks;
        replies = new Reply[calls.size() + (acks > 0 ? 1 : 0)];
    }

    void send() {
        List<Command> commands = new ArrayList<>(replies.length);
        for (int at = 0; at < calls.size(); at++) {
            if (calls.get(at).asking) {
                commands.add(ASKING);
            }
            commands.add(script(calls.get(at).request, withSource[at]));
        }
        if (acks > 0) {
            commands.add(Command.of("WAIT", Integer.toString(acks), Long.toString(waitMillis())));
        }
        wire.send(commands, this);
    }

    @Override
    public void reply(Reply reply) {
        int at = received;
        Reply asked = toAsking;
        if (asked == null && at < calls.size() && calls.get(at).asking) {
            toAsking = reply;
            return;
        }
        toAsking = null;
        if (at < calls.size() && reply.error() == null && !(reply.first() instanceof String)) {
            wire.close();
            broken(new IOException("a script's reply was not a string"));
            return;
        }
        // Without ASKING the importing node sends the call back, which would hide the cause.
        replies[at] = asked != null && asked.error() != null && reply.failedWith("MOVED") ? asked : reply;
        received = at + 1;
        if (at + 1 == replies.length) {
            onEnd.accept(this, null);
        }
    }

    @Override
    public void broken(Throwable cause) {
        onEnd.accept(this, cause);
    }

    /** Whether the server did not know the script by its hash, so that nothing ran. */
    boolean missedScript(PendingCall call) {
        return call.index < received && !withSource[call.index] && replies[call.index].failedWith("NOSCRIPT");
    }

    /** Whether the server has become a replica. */
    boolean reachedReplica() {
        for (int at = received - 1; at >= 0; at--) {
            if (replies[at].failedWith("READONLY")) {
                return true;
            }
        }
        return false;
    }

    boolean lacksAcks() {
        return confirmedBy() < acks;
    }

    /** Gives the call its reply if that has come, though the WAIT's may not have. Says whether it had. */
    boolean answer(PendingCall call) {
        if (call.index >= received) {
            return false;
        }
        Reply reply = replies[call.index];
        String error = reply.error();
        if (error == null) {
            call.succeed(new ScriptReply(String.valueOf(reply.first()), confirmedBy() >= call.request.replicaAcks()));
        } else {
            NodeException failure = missedScript(call)
                    ? Failures.notSent("the script could not be loaded in time")
                    : Failures.refused(error);
            call.fail(failure);
        }
        return true;
    }

    private long confirmedBy() {
        return received > calls.size() && replies[calls.size()].first() instanceof Long count ? count : 0;
    }

    /** The other half of the time is for the trip back, and for the server's coarse timer. Zero would mean for ever. */
    private long waitMillis() {
        long now = System.nanoTime();
        long left = Long.MAX_VALUE;
        for (PendingCall call : calls) {
            left = Math.min(left, call.request.deadlineNanos() - now);
        }
        return Math.max(1, TimeUnit.NANOSECONDS.toMillis(left / 2));
    }

    private static Command script(ScriptCall call, boolean withSource) {
        List<byte[]> args = new ArrayList<>(2 + call.keys().size() + call.args().size());
        args.add(Command.bytes(
                withSource ? call.script().source() : call.script().sha1()));
        args.add(Command.bytes(Integer.toString(call.keys().size())));
        args.addAll(call.keys());
        args.addAll(call.args());
        return new Command(withSource ? "EVAL" : "EVALSHA", args);
    }
}
