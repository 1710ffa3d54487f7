package io.holdfast.internal.protocol;

import io.holdfast.internal.node.ReadBack;
import io.holdfast.internal.node.ScriptCall;
import io.holdfast.internal.node.ScriptReply;
import io.holdfast.internal.node.Slots;
import io.holdfast.spi.CallMode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The key in which one master keeps its {@link Epoch}. Reading it begins a new epoch if the stored one is over. */
final class EpochRecord {
    private static final Logger LOG = LoggerFactory.getLogger(EpochRecord.class);
    /**
     * After this many identity changes in a row, with no failed request and no open epoch between them, the address is
     * taken for a proxy.
     */
    private static final int MAX_MISMATCHES = 8;

    private final Master master;
    private final byte[] key;
    private final ReadBack afterScript;
    private final ReadBack afterVote;
    private final AtomicInteger mismatches = new AtomicInteger();
    private volatile boolean ignoresIdentity;

    EpochRecord(Master master, byte[] key) {
        this.master = master;
        this.key = key;
        this.afterScript = new ReadBack(key, ReadBack.Check.RECENT_INFO);
        this.afterVote = new ReadBack(key, ReadBack.Check.SAME_RUN);
    }

    int slot() {
        return Slots.of(key);
    }

    /** What must follow a script for {@link #confirms} to judge its reply. */
    ReadBack readBack(boolean needsRun) {
        return needsRun ? afterVote : afterScript;
    }

    /** Whether the script ran in this epoch, given that the epoch had begun when it was sent. */
    boolean confirms(Epoch epoch, ScriptReply reply) {
        return epoch.isRecordedIn(reply.readBack()) && (ignoresIdentity || epoch.beganOn(reply.server()));
    }

    /**
     * Whether the epoch was open when the script ran. An open record that names another server was copied with old
     * data, and does not count.
     */
    boolean wasOpen(ScriptReply reply) {
        String[] words = String.valueOf(reply.readBack()).split(" ", -1);
        return words.length > 3 && words[3].equals("0") && (ignoresIdentity || Epoch.fits(words[1], reply.server()));
    }

    boolean ignoresIdentity() {
        return ignoresIdentity;
    }

    /**
     * Reads the current epoch, and starts a new one if the record is missing or names another server. While this client
     * still has entries to write back, the read also keeps a closed epoch closed for a little longer.
     */
    CompletableFuture<Epoch> read(WriteBacks progress, boolean urgent, long timeoutNanos) {
        byte[] grace = Bytes.of(master.options().recoveryGrace().toMillis());
        List<byte[]> reading = Master.arguments(
                Scripts.EPOCH,
                grace,
                Bytes.of(progress.allStoredIn()),
                Bytes.of(progress.delayMillis()),
                Bytes.of(progress.isAdvancing() ? 1 : 0));
        return run(reading, urgent, timeoutNanos).thenCompose(reply -> {
            Epoch stored = Epoch.parse(reply);
            if (stored != null && isCurrent(stored)) {
                if (stored.isOpen()) {
                    mismatches.set(0);
                }
                return CompletableFuture.completedFuture(stored);
            }
            if (stored != null) {
                countMismatch();
            }
            List<byte[]> replacing = new ArrayList<>(reading);
            replacing.add(Bytes.of(stored == null ? "" : stored.id()));
            replacing.add(Bytes.of(Long.toHexString(ThreadLocalRandom.current().nextLong())));
            replacing.add(Bytes.of(Epoch.identityOf(reply.server())));
            return run(replacing, urgent, timeoutNanos).thenApply(this::requireCurrent);
        });
    }

    private Epoch requireCurrent(ScriptReply reply) {
        Epoch epoch = Epoch.parse(reply);
        if (epoch == null || !isCurrent(epoch)) {
            throw MasterFailure.recovering(master.address());
        }
        return epoch;
    }

    private boolean isCurrent(Epoch epoch) {
        return ignoresIdentity || epoch.beganOn(epoch.server());
    }

    /** Behind some proxies each INFO comes from another server, and no epoch would ever open. */
    private void countMismatch() {
        if (mismatches.incrementAndGet() == MAX_MISMATCHES) {
            ignoresIdentity = true;
            LOG.warn(
                    "Redis at {} keeps changing its identity, as a proxy before several servers does. From now on a "
                            + "failover there goes unnoticed unless it loses all data.",
                    master.address());
        }
    }

    private CompletableFuture<ScriptReply> run(List<byte[]> arguments, boolean urgent, long timeoutNanos) {
        long deadline = System.nanoTime() + timeoutNanos;
        ScriptCall call = new ScriptCall(
                Scripts.EPOCH,
                List.of(key),
                arguments,
                0,
                deadline,
                CallMode.NON_BLOCKING,
                ReadBack.INFO,
                urgent,
                null);
        return master.run(call, failure -> mismatches.set(0), reply -> reply);
    }
}
