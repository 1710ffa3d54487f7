package io.holdfast.internal.transport.pipeline;

import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.ReadBack;
import io.holdfast.internal.node.ReadBack.Check;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.ServerInfo;
import io.holdfast.internal.transport.connection.Command;
import io.holdfast.internal.transport.connection.NodeExceptions;
import io.holdfast.internal.transport.connection.Reply;
import io.holdfast.internal.transport.connection.ServerConnection;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Scheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Calls that are sent on one connection with one flush. The scripts come first. If a call has a {@link ReadBack}, INFO
 * and GET commands follow. If a call needs replica acks, one WAIT comes last.
 */
final class Batch implements ServerConnection.Replies {
    private static final Command ASKING = Command.of("ASKING");
    private static final List<Command> INFO = ServerInfo.SECTIONS.stream()
            .map(section -> Command.of("INFO", section))
            .toList();
    private static final List<Command> INFO_SERVER = INFO.subList(0, 1);
    private static final Command TIME = Command.of("TIME");
    /** A failover in a cluster changes a server's role and closes no connection, so INFO is repeated. */
    private static final long INFO_LASTS_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long IDLE_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    final PooledConnection pooled;
    final List<PendingCall> calls;

    private final ServerConnection connection;
    private final ReplicaAcks replicaAcks;
    private final Scheduler timer;
    private final BiConsumer<Batch, @Nullable Throwable> onEnd;
    private final long sentAt = System.nanoTime();

    /** The calls that have a command: each that goes by itself, and the first of each {@link BulkCall}. */
    private final List<PendingCall> scripts;

    private final List<ReadBack> gets;
    private final List<Command> infoSections;
    /** What the connection's server said about itself before this batch. */
    private final ServerInfo earlierInfo;

    private final boolean checksRun;
    private final boolean sendsWait;
    private final int listedReplicas;
    /** How many acks the most demanding call asks for. */
    private final int acks;
    /** How many acks WAIT waits for, which is fewer while a replica is down. */
    private final int awaitedAcks;

    private final boolean strict;
    private final int firstGet;
    private final Reply[] replies;
    private volatile int received;
    private volatile ServerInfo info;
    private @Nullable CompletableFuture<Boolean> fewerSuffice;

    /** The reply to an ASKING, kept until the reply to its script arrives. */
    private @Nullable Reply toAsking;

    /** How many calls have not yet timed out. Guarded by the pipeline. */
    int awaited;

    /** Made under the pipeline's lock. {@code onEnd} is told, at least once, of the last reply or of a failure. */
    Batch(
            PooledConnection pooled,
            ServerConnection connection,
            List<PendingCall> calls,
            ReplicaAcks replicaAcks,
            Scheduler timer,
            BiConsumer<Batch, @Nullable Throwable> onEnd) {
        this.pooled = pooled;
        this.connection = connection;
        this.calls = calls;
        this.replicaAcks = replicaAcks;
        this.timer = timer;
        this.onEnd = onEnd;
        awaited = calls.size();
        boolean infoIsOld = pooled.info == null || sentAt - pooled.infoAt >= INFO_LASTS_NANOS;
        earlierInfo = Objects.requireNonNullElse(pooled.info, ServerInfo.UNKNOWN);
        scripts = numberScripts();
        List<ReadBack> reads = List.of();
        boolean readsBack = false;
        boolean followsListed = false;
        int explicitAcks = 0;
        for (int at = 0; at < calls.size(); at++) {
            ScriptCall call = calls.get(at).request;
            explicitAcks = Math.max(explicitAcks, call.replicaAcks());
            followsListed |= call.replicaAcks() == ScriptCall.LISTED_REPLICAS;
            ReadBack readBack = call.readBack();
            readsBack |= readBack != null;
            if (readBack != null && readBack.key() != null && !reads.contains(readBack)) {
                reads = reads.isEmpty()
                        ? List.of(readBack)
                        : Stream.concat(reads.stream(), Stream.of(readBack)).toList();
            }
        }
        gets = reads;
        listedReplicas = followsListed ? replicaAcks.listed() : 0;
        checksRun = isAskedFor(Check.SAME_RUN);
        infoSections = sectionsFor(infoIsOld && (listedReplicas > 0 || readsBack));
        strict = explicitAcks > 0;
        acks = Math.max(explicitAcks, listedReplicas);
        awaitedAcks = Math.max(explicitAcks, listedReplicas == 0 ? 0 : replicaAcks.expected(listedReplicas));
        sendsWait = awaitedAcks > 0 || isAskedFor(Check.FRESH_INFO_AND_WAIT);
        info = earlierInfo;
        firstGet = scripts.size() + infoSections.size();
        replies = new Reply[firstGet + gets.size() + (sendsWait ? 1 : 0)];
    }

    void send() {
        List<Command> commands = new ArrayList<>(replies.length);
        byte[] run = checksRun ? Command.bytes(earlierInfo.runId() + " " + earlierInfo.uptimeSeconds()) : null;
        for (int at = 0; at < scripts.size(); at++) {
            if (scripts.get(at).asking) {
                commands.add(ASKING);
            }
            commands.add(command(scripts.get(at), run));
        }
        commands.addAll(infoSections);
        for (int at = 0; at < gets.size(); at++) {
            commands.add(new Command(
                    "GET", List.of(Objects.requireNonNull(gets.get(at).key()))));
        }
        if (sendsWait) {
            commands.add(Command.of("WAIT", Integer.toString(awaitedAcks), Long.toString(waitMillis())));
        }
        connection.send(commands, this);
    }

    @Override
    public void reply(Reply reply) {
        int at = received;
        Reply asked = toAsking;
        if (asked == null && at < scripts.size() && scripts.get(at).asking) {
            toAsking = reply;
            return;
        }
        toAsking = null;
        if (at < scripts.size() && reply.error() == null && !fits(scripts.get(at), reply)) {
            broken(new IOException("a script's reply was not a string"));
            connection.close();
            return;
        }
        // If ASKING was refused, the script gets a MOVED. The refusal is the real cause, so it is reported.
        replies[at] = asked != null && asked.error() != null && reply.failedWith("MOVED") ? asked : reply;
        if (at + 1 == firstGet && readsAllInfo()) {
            info = parseInfo();
            replicaAcks.update(info);
        } else if (at + 1 == firstGet && !infoSections.isEmpty()) {
            info = earlierInfo.withRunIn(Objects.requireNonNullElse(reply.text(), ""));
        }
        received = at + 1;
        if (at + 1 == replies.length) {
            onEnd.accept(this, null);
        } else if (at + 1 == scripts.size()
                && awaitedAcks > 0
                && Arrays.stream(replies, 0, at + 1).allMatch(each -> each.error() != null)) {
            // Every script was refused, so WAIT has no write of this batch to confirm. It must not delay a redirect
            // while a replica lags.
            timer.after(IDLE_WAIT_NANOS, () -> broken(new TimeoutException()));
        }
    }

    @Override
    public void broken(Throwable cause) {
        onEnd.accept(this, cause);
    }

    /** Saves what INFO said for the connection's later batches. Called under the pipeline's lock. */
    void keepInfo() {
        if (readsAllInfo() && received >= firstGet) {
            pooled.info = info;
            pooled.infoAt = sentAt;
        }
    }

    /**
     * Whether the batch has had no reply for this long and may be sent again. A stalled server would run both copies,
     * so that excludes scripts that answer with what they removed.
     */
    boolean isWorthResendingAfter(long silenceNanos) {
        return received == 0
                && System.nanoTime() - sentAt >= silenceNanos
                && calls.stream().noneMatch(call -> call.request.script().removes());
    }

    /**
     * Whether the script has not run and can be sent again: the server did not know its hash, a bulk script has
     * declined it, or the call was deferred.
     */
    boolean missedScript(PendingCall call) {
        if (isDeferred(call)) {
            return received >= firstGet && info.reportsRunIdAndUptime() && !outdatesConnection();
        }
        return call.index < received
                && (wasDeclined(call) || (!call.withSource && replies[call.index].failedWith("NOSCRIPT")));
    }

    /** Readies a call that has {@linkplain #missedScript missed its script} for another batch. */
    void giveBack(PendingCall call) {
        if (!isDeferred(call)) {
            call.declined |= wasDeclined(call);
            call.needsSource |= !wasDeclined(call);
        }
        call.batch = null;
        call.bulkCall = null;
    }

    /** Whether the server has become a replica, has restarted behind a proxy, or no longer accepts the connection's login. */
    boolean outdatesConnection() {
        for (int at = received - 1; at >= 0; at--) {
            String error = replies[at].error();
            if (error != null && NodeException.outdatesConnection(error)) {
                return true;
            }
        }
        return info.replica() || runHasChanged();
    }

    boolean lacksExplicitAcks() {
        return strict && confirmedBy() < acks;
    }

    /** Settles the call if its own reply has arrived, even without WAIT's. Returns whether it did. */
    boolean answer(PendingCall call) {
        if (call.index >= received) {
            return false;
        }
        String error = replies[call.index].error();
        boolean readsBack = call.request.readBack() != null;
        if (missedScript(call)) {
            call.fail(NodeExceptions.notSent("the script had to be sent again, and no time was left for that"));
        } else if (error != null) {
            call.fail(NodeExceptions.refused(error));
        } else if (readsBack && received < firstGet + gets.size()) {
            return false;
        } else if (readsBack && info.replica()) {
            call.fail(NodeException.refusedAfterRunning("READONLY The server is a replica."));
        } else if (isDeferred(call)) {
            call.fail(NodeExceptions.refused(Objects.requireNonNullElse(
                    replies[scripts.size()].error(), "ERR INFO tells no run id or no uptime.")));
        } else if (needsRun(call.request) && runHasChanged()) {
            call.fail(NodeException.refusedAfterRunning("RESTARTED The server behind the connection has changed."));
        } else if (call.request.replicaAcks() != ScriptCall.LISTED_REPLICAS) {
            succeed(call, confirmedBy() >= call.request.replicaAcks());
        } else if (confirmedBy() >= listedReplicas || received < replies.length) {
            succeed(call, confirmedBy() >= listedReplicas);
        } else {
            Futures.then(fewerSuffice(), enough -> succeed(call, enough), failure -> succeed(call, false));
        }
        return true;
    }

    private void succeed(PendingCall call, boolean acknowledged) {
        Reply reply = call.bulkCall == null ? replies[call.index] : BulkCall.partOf(replies[call.index], call);
        String text = call.request.script().equals(Script.TIME)
                ? reply.items().stream().map(Reply::text).collect(Collectors.joining(" "))
                : String.valueOf(reply.text());
        String waitError = sendsWait && received == replies.length ? replies[replies.length - 1].error() : null;
        ReadBack readBack = call.request.readBack();
        if (readBack == null) {
            call.succeed(new ScriptReply(text, acknowledged, null, ServerInfo.UNKNOWN, waitError));
            return;
        }
        int get = gets.indexOf(readBack);
        String value = get >= 0 ? replies[firstGet + get].text() : null;
        call.succeed(new ScriptReply(text, acknowledged, value, info, waitError));
    }

    private synchronized CompletableFuture<Boolean> fewerSuffice() {
        if (fewerSuffice == null) {
            fewerSuffice = replicaAcks.suffice((int) confirmedBy(), sentAt, earliestDeadline());
        }
        return fewerSuffice;
    }

    private List<Command> sectionsFor(boolean infoIsDue) {
        if (infoIsDue
                || isAskedFor(Check.FRESH_INFO)
                || isAskedFor(Check.FRESH_INFO_AND_WAIT)
                || (checksRun && !earlierInfo.reportsRunIdAndUptime())) {
            return INFO;
        }
        return checksRun ? INFO_SERVER : List.of();
    }

    private boolean readsAllInfo() {
        return infoSections.size() == INFO.size();
    }

    /**
     * A script that takes the server's run id and uptime is deferred to the next batch, if no INFO has told them yet.
     */
    private boolean isDeferred(PendingCall call) {
        return needsRun(call.request) && !earlierInfo.reportsRunIdAndUptime();
    }

    private static boolean needsRun(ScriptCall call) {
        return call.readBack() != null && call.readBack().check() == Check.SAME_RUN;
    }

    /** Whether the run id that the scripts were given differs from that of the server that ran them. */
    private boolean runHasChanged() {
        return checksRun
                && earlierInfo.reportsRunIdAndUptime()
                && !earlierInfo.runId().equals(info.runId());
    }

    /** A section that the server refuses is left out. */
    private ServerInfo parseInfo() {
        StringBuilder sections = new StringBuilder();
        for (int at = scripts.size(); at < firstGet; at++) {
            sections.append('\n').append(Objects.requireNonNullElse(replies[at].text(), ""));
        }
        return ServerInfo.parse(sections.toString());
    }

    private long confirmedBy() {
        boolean answered = awaitedAcks > 0 && received == replies.length;
        return answered && replies[replies.length - 1].value() instanceof Long count ? count : 0;
    }

    /**
     * Half of the time that is left. The rest is for the reply's way back and the server's coarse timer. Zero would
     * wait for ever.
     */
    private long waitMillis() {
        long half = TimeUnit.NANOSECONDS.toMillis((earliestDeadline() - System.nanoTime()) / 2);
        return Math.max(1, strict ? half : Math.min(half, ReplicaAcks.WAIT_MILLIS));
    }

    private long earliestDeadline() {
        long left = Long.MAX_VALUE;
        for (PendingCall call : calls) {
            left = Math.min(left, call.request.deadlineNanos() - sentAt);
        }
        return sentAt + left;
    }

    private boolean sendsTime(PendingCall call) {
        return call.request.script().equals(Script.TIME) || isDeferred(call);
    }

    private boolean fits(PendingCall call, Reply reply) {
        if (call.bulkCall != null) {
            return call.bulkCall.fits(reply);
        }
        return reply.value() instanceof byte[]
                || (sendsTime(call) && !reply.items().isEmpty());
    }

    private boolean wasDeclined(PendingCall call) {
        return call.bulkCall != null && BulkCall.declines(replies[call.index], call);
    }

    private boolean isAskedFor(Check check) {
        for (int at = 0; at < calls.size(); at++) {
            ReadBack readBack = calls.get(at).request.readBack();
            if (readBack != null && readBack.check() == check) {
                return true;
            }
        }
        return false;
    }

    /** Gives each call the index of its reply, and answers with the calls that have a command. */
    private List<PendingCall> numberScripts() {
        if (calls.size() >= BulkCall.FEWEST_CALLS) {
            BulkCall.gather(calls, this::isDeferred);
        }
        List<PendingCall> leading = calls.size() < BulkCall.FEWEST_CALLS ? null : new ArrayList<>(calls.size());
        Script loaded = null;
        for (int at = 0; at < calls.size(); at++) {
            PendingCall call = calls.get(at);
            BulkCall bulk = call.bulkCall;
            call.batch = this;
            if (bulk != null && !bulk.first().equals(call)) {
                call.index = bulk.first().index;
                call.withSource = bulk.first().withSource;
                continue;
            }
            call.index = leading == null ? at : leading.size();
            if (leading != null) {
                leading.add(call);
            }
            // After one EVAL the server has the script cached, so the calls behind it can use EVALSHA.
            Script script = bulk == null ? call.request.script() : bulk.script();
            call.withSource = (bulk == null ? call.needsSource : bulk.needsSource())
                    && !isDeferred(call)
                    && !script.equals(loaded);
            loaded = call.withSource ? script : loaded;
        }
        return leading == null ? calls : leading;
    }

    private Command command(PendingCall pending, byte @Nullable [] run) {
        // A deferred call sends a harmless command, so that replies still line up with calls.
        if (sendsTime(pending)) {
            return TIME;
        }
        ScriptCall call = pending.request;
        BulkCall bulk = pending.bulkCall;
        byte[] last = needsRun(call) ? run : null;
        return bulk == null
                ? ScriptArguments.command(call.script(), pending.withSource, call.keys(), call.args(), last)
                : ScriptArguments.command(bulk.script(), pending.withSource, bulk.keys(), bulk.args(), last);
    }
}
