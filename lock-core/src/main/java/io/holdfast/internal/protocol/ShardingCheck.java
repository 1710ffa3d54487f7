package io.holdfast.internal.protocol;

import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.Slots;
import io.holdfast.internal.util.Futures;
import io.holdfast.spi.CallMode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether one script may take several locks on a master, under one key prefix. A proxy before several servers sends a script to the
 * server of its first key, and would so put the other locks in the wrong place. The check writes keys of many slots one by one, and passes
 * if a single script then finds them all. Only a busy client makes it, and it lasts for a few seconds of one epoch.
 */
final class ShardingCheck {
    private static final int KEYS = 32;
    private static final int REQUESTS_BEFORE_CHECK = 500;
    private static final long REPEAT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Master master;
    private final String prefix;
    private final BulkScripts scripts;
    private final AtomicInteger requests = new AtomicInteger();
    private final AtomicLong dueAt = new AtomicLong(System.nanoTime());
    private volatile @Nullable Pass pass;

    private record Pass(String epochId, long until) {}

    ShardingCheck(Master master, String prefix) {
        this.master = master;
        this.prefix = prefix;
        this.scripts = BulkScripts.under(prefix);
    }

    /** The scripts that a request which leaves now may share with others, or null. Starts a check if one is due. */
    @Nullable
    BulkScripts scriptsAt(Epoch epoch, long now) {
        long due = dueAt.get();
        if (now - due >= 0
                && requests.incrementAndGet() >= REQUESTS_BEFORE_CHECK
                && dueAt.compareAndSet(due, now + REPEAT_NANOS)) {
            requests.set(0);
            check(epoch, now);
        }
        return scriptsIn(epoch, now);
    }

    /** As {@link #scriptsAt}, and starts nothing. */
    @Nullable
    BulkScripts scriptsIn(Epoch epoch, long now) {
        Pass known = pass;
        return known != null
                        && now - known.until < 0
                        && known.epochId.equals(epoch.id())
                        && !master.recovery().keepsBackups()
                ? scripts
                : null;
    }

    private void check(Epoch epoch, long now) {
        // A proxy can also route by a lock's name, which no sample of keys would show. Such proxies report no server of
        // their own.
        if (master.isCluster()
                || !epoch.server().reportsRunIdAndUptime()
                || master.recovery().keepsBackups()) {
            return;
        }
        byte[] id = Bytes.of(master.clientId().newOwner(""));
        List<byte[]> keys = IntStream.range(0, KEYS)
                .mapToObj(rank -> LockKeys.tombstone(prefix, Slots.ranked(rank), id))
                .toList();
        CompletableFuture<?>[] writes =
                keys.stream().map(key -> run(List.of(key))).toArray(CompletableFuture<?>[]::new);
        Futures.then(
                CompletableFuture.allOf(writes).thenCompose(written -> run(keys)),
                found -> pass =
                        found.equals(Integer.toString(KEYS)) ? new Pass(epoch.id(), now + 2 * REPEAT_NANOS) : null,
                failure -> pass = null);
    }

    private CompletableFuture<String> run(List<byte[]> keys) {
        ScriptCall call = new ScriptCall(
                Scripts.SHARDS, keys, Master.arguments(Scripts.SHARDS), 0, master.deadline(), CallMode.NON_BLOCKING);
        return master.run(call, failure -> {}, ScriptReply::text);
    }
}
