package io.holdfast.internal.protocol;

import io.holdfast.BackendOptions;
import io.holdfast.LockInfo;
import io.holdfast.LockListener;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.node.ExternalLock;
import io.holdfast.internal.node.NodeException;
import io.holdfast.internal.node.ReadBack;
import io.holdfast.internal.node.RedisNode;
import io.holdfast.internal.node.Script;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One client's access to one master: it runs scripts there, and owns the state that all the client's locks on it share.
 * Its futures, and those of each {@link LockOwner}, fail with a {@link MasterFailure}.
 */
public final class Master implements AutoCloseable {

    private final RedisNode node;
    private final @Nullable ExternalLock externalLock;
    private final BackendOptions options;
    private final ClientId clientId;
    private final WakeUpChannel channel;
    private final ShardChannels shardChannels;
    private final WaitGroups waitGroups;
    private final RedissonInterop redisson;
    private final Recovery recovery;
    private final AtomicInteger restarts = new AtomicInteger();
    private final ServerChecks checks;

    /** The timer is closed with the master. */
    public Master(
            RedisNode node,
            @Nullable ExternalLock externalLock,
            BackendOptions options,
            ClientId clientId,
            Scheduler timer) {
        this.node = node;
        this.externalLock = externalLock;
        this.options = options;
        this.clientId = clientId;
        this.channel = new WakeUpChannel(node, clientId);
        this.shardChannels = new ShardChannels(node, clientId, channel);
        this.waitGroups = new WaitGroups(channel, this::newOwner, timer);
        this.redisson = new RedissonInterop(node);
        this.recovery = new Recovery(this, node, options.recoveryGrace(), timer);
        this.checks = new ServerChecks(this, node);
    }

    public String address() {
        return node.address();
    }

    /**
     * The deadline for a request that starts now. It is a little before the command timeout, so that the caller learns
     * the real cause of a failure.
     */
    public long deadline() {
        return System.nanoTime() + options.commandTimeout().toNanos() / 16 * 15;
    }

    /** Refuses a kind of lock that cannot be taken here. */
    public void check(LockRequest request) {
        if (externalLock != null) {
            externalLock.check(request);
        }
    }

    public CompletableFuture<MasterStatus> probe() {
        return checks.probe();
    }

    /**
     * Probes, and refuses a server on which locks cannot be safe. One that is unreachable is validated when it first
     * answers.
     */
    public CompletableFuture<MasterStatus> validate() {
        return checks.validate();
    }

    /**
     * Completes when a new master's grace is over, or at once if the master is unreachable. Fails only if it can never
     * run the scripts under this prefix.
     */
    public CompletableFuture<Void> prepare(String prefix) {
        return checks.isValidated()
                ? CompletableFuture.allOf(checks.tryScript(prefix), recovery.awaitOpen(prefix))
                : CompletableFuture.completedFuture(null);
    }

    /** The listener hears of each recovery from now on, on an I/O thread. */
    public void reportRecoveriesTo(LockListener listener) {
        recovery.reportTo(listener);
    }

    /** Succeeds if a free lock could be granted now, on each master of a cluster. */
    public CompletableFuture<Void> checkAvailable(String prefix, long deadline) {
        return CompletableFuture.allOf(node.homeSlots().stream()
                .map(slot -> recovery.requireOpen(prefix, slot, deadline)
                        .thenCompose(open -> write(LockKeys.writeCheck(prefix, slot), replicaAcks(), deadline))
                        .thenAccept(this::requireAcknowledgement))
                .toArray(CompletableFuture<?>[]::new));
    }

    public CompletableFuture<Optional<LockInfo>> inspect(LockKey key) {
        return queryLock(Scripts.INSPECT, key, text -> parseInfo(key.name(), text));
    }

    public CompletableFuture<Boolean> force(LockKey key, long token) {
        return queryLock(Scripts.FORCE, key, "held"::equals, Bytes.of(token));
    }

    /** Stores a certificate if it lists this master's run, and else marks the master as in use. An empty text only reads. */
    public CompletableFuture<VoteEligibility> certify(String prefix, String certificate, long deadline) {
        byte[] maxLease = Bytes.of(options.maxLease().toMillis());
        List<byte[]> marker = List.of(LockKeys.marker(prefix));
        List<byte[]> arguments = arguments(Scripts.CERTIFY, maxLease, Bytes.of(certificate));
        ScriptCall call = new ScriptCall(Scripts.CERTIFY, marker, arguments, 0, deadline, CallMode.NON_BLOCKING);
        return run(call.followedBy(ReadBack.SAME_RUN), failure -> {}, reply -> VoteEligibility.parse(reply.text()));
    }

    /** See {@link io.holdfast.spi.LockBackend#restart}. */
    public void restart() {
        restarts.incrementAndGet();
        node.restart();
        waitGroups.restart();
        channel.reopen();
        recovery.restart();
    }

    /** How often {@link #restart} has been called. Requests from before such a call may never complete. */
    public int restarts() {
        return restarts.get();
    }

    @Override
    public void close() {
        node.close();
        recovery.close();
    }

    BackendOptions options() {
        return options;
    }

    WakeUpChannel channel() {
        return channel;
    }

    ShardChannels shardChannels() {
        return shardChannels;
    }

    WaitGroups waitGroups() {
        return waitGroups;
    }

    RedissonInterop redisson() {
        return redisson;
    }

    ClientId clientId() {
        return clientId;
    }

    /** A new id for an owner, or a group, of this lock. */
    String newOwner(LockKeys keys) {
        return clientId.newOwner(shardChannels.tagFor(keys));
    }

    @Nullable
    ExternalLock externalLock() {
        return externalLock;
    }

    /** Whether the lock's waiters are only woken, and its releases are announced, so that plain Redisson can compete. */
    boolean sharesKeysWithRedisson(LockSpec spec) {
        return externalLock != null || spec.request().isBesideRedisson();
    }

    Recovery recovery() {
        return recovery;
    }

    boolean isCluster() {
        return node.isCluster();
    }

    String addressOf(int slot) {
        return node.addressOf(slot);
    }

    /** Makes a write that leaves nothing, to see whether the master takes it and its replicas acknowledge it. */
    CompletableFuture<ScriptReply> write(byte[] key, int acks, long deadline) {
        List<byte[]> arguments = arguments(Scripts.WRITABLE, Bytes.of(recovery.keepsBackups() ? "backups" : ""));
        ScriptCall call =
                new ScriptCall(Scripts.WRITABLE, List.of(key), arguments, acks, deadline, CallMode.NON_BLOCKING);
        return run(call, failure -> {}, reply -> reply);
    }

    void reconnect(int slot) {
        node.reconnect(slot);
    }

    /** What a grant or renewal asks of the replicas, as {@link ScriptCall#replicaAcks}. */
    int replicaAcks() {
        return options.hasExplicitReplicaAcks() || !node.hasAuthority()
                ? options.replicaAcks()
                : ScriptCall.LISTED_REPLICAS;
    }

    void requireAcknowledgement(ScriptReply reply) {
        if (!reply.acknowledged()) {
            boolean listed = replicaAcks() == ScriptCall.LISTED_REPLICAS;
            MasterFailure noWait = listed ? null : MasterFailure.ofWait(address(), reply);
            if (noWait != null) {
                throw noWait;
            }
            String unconfirmed =
                    listed ? " No majority of its Sentinels or its cluster confirmed that it is still the master." : "";
            throw new MasterFailure(
                    Reason.NOT_ACKNOWLEDGED,
                    "Redis at " + address() + " did not get the write acknowledged by "
                            + (listed ? "all" : replicaAcks()) + " of its replicas in time." + unconfirmed,
                    null);
        }
    }

    /** A call of a script about one lock, which keeps that lock's backups where the server may evict. */
    ScriptCall call(
            Script script,
            LockKeys lock,
            List<byte[]> keys,
            List<byte[]> arguments,
            int acks,
            long deadline,
            CallMode mode) {
        // A forced release always removes the backup too. Another client may keep backups where this one sees no need,
        // and the lock must not be restored from one.
        return recovery.keepsBackups() || script.equals(Scripts.FORCE)
                ? new ScriptCall(Scripts.withBackups(script), lock.withBackups(keys), arguments, acks, deadline, mode)
                : new ScriptCall(script, keys, arguments, acks, deadline, mode);
    }

    public boolean hasExternalLock() {
        return externalLock != null;
    }

    /** Gives an answer, or a failure, the form that the SPI promises. */
    <A, B> CompletableFuture<B> translate(String name, CompletableFuture<A> answer, Function<A, B> read) {
        CompletableFuture<B> result = new CompletableFuture<>();
        Futures.then(answer, new Futures.Handler<A>() {
            @Override
            public void onValue(A value) {
                result.complete(read.apply(value));
            }

            @Override
            public void onFailure(Throwable cause) {
                result.completeExceptionally(MasterFailure.of(address(), cause).about(name));
            }
        });
        return result;
    }

    static List<byte[]> arguments(Script script, byte[]... values) {
        List<byte[]> arguments = new ArrayList<>(values.length + 2);
        arguments.add(script.encodedName());
        for (byte[] value : values) {
            arguments.add(value);
        }
        return arguments;
    }

    /**
     * Runs a script, and once more if the connection breaks or turns out to lead to a replica. That is how a connection that
     * went bad while idle shows itself, and every script is safe to repeat.
     *
     * @param onFailure hears of each try that fails, before anything else does
     */
    <T> CompletableFuture<T> run(ScriptCall call, Consumer<NodeException> onFailure, Function<ScriptReply, T> read) {
        return new ScriptRun<>(node, checks, call, onFailure, read).start();
    }

    private <T> CompletableFuture<T> queryLock(Script script, LockKey key, Function<String, T> read, byte[]... values) {
        LockKeys keys = new LockKeys(key);
        ScriptCall call =
                call(script, keys, keys.basic(), arguments(script, values), 0, deadline(), CallMode.NON_BLOCKING);
        // A replica would answer a script that only reads, from data that may be old. The INFO behind it shows the
        // server's role.
        return run(call.followedBy(ReadBack.INFO), failure -> {}, reply -> read.apply(reply.text()));
    }

    private static Optional<LockInfo> parseInfo(String name, String text) {
        if (text.equals("free")) {
            return Optional.empty();
        }
        String[] words = text.split(" ", 8);
        long millisLeft = Long.parseLong(words[3]);
        return Optional.of(new LockInfo(
                        name,
                        HolderText.holder(
                                words[7],
                                Long.parseLong(words[1]),
                                Duration.of(Long.parseLong(words[2]), ChronoUnit.MICROS)),
                        millisLeft < 0 ? ChronoUnit.FOREVER.getDuration() : Duration.ofMillis(millisLeft),
                        Integer.parseInt(words[4]),
                        ModeNames.parse(words[5]),
                        Integer.parseInt(words[6]))
                .withPermits(ModeNames.permitsIn(words[5])));
    }
}
