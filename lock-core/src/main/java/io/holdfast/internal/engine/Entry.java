package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockMode;
import io.holdfast.LockOptions;
import io.holdfast.LossCause;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One entry into a hold, in the hold's mode or one that this covers. */
final class Entry extends Handle {
    private final Hold hold;
    private final Line line;
    private final LockMode mode;
    private volatile boolean closed;

    Entry(Hold hold, LockMode mode) {
        this.hold = hold;
        this.line = hold.line();
        this.mode = mode;
    }

    /** Closes them, the last first, so that a path's ancestors outlast it. The future has the first loss. */
    static CompletableFuture<Exit> leaveAll(List<Entry> entries) {
        CompletableFuture<Exit> all = CompletableFuture.completedFuture(Exit.CLEAN);
        for (int index = entries.size() - 1; index >= 0; index--) {
            all = all.thenCombine(
                    entries.get(index).leave(CallMode.NON_BLOCKING),
                    (later, earlier) -> earlier.loss() == null ? later : earlier);
        }
        return all;
    }

    @Override
    public String name() {
        return line.name();
    }

    @Override
    public long token() {
        return hold.token();
    }

    LockMode mode() {
        return mode;
    }

    /** The mode of the whole hold, which may be stronger than this entry's. */
    LockMode heldMode() {
        return hold.tenure().mode();
    }

    @Override
    Context context() {
        return line.context();
    }

    @Override
    @Nullable
    Thread owner() {
        return hold.owner();
    }

    @Override
    boolean isClosed() {
        return closed;
    }

    @Override
    @Nullable
    LossCause currentLoss() {
        return hold.currentLoss();
    }

    @Override
    long endsAt() {
        return hold.endsAt();
    }

    @Override
    CompletableFuture<Void> lengthen(Lease lease) {
        context().backend().check(LockRequest.exclusive(line.key(), lease));
        return whileHeld(tenure -> tenure.extendByHand(lease.duration()));
    }

    /** Makes every later grant of this key draw a larger token than this one. */
    CompletableFuture<Void> raiseTo(long token) {
        return whileHeld(tenure -> tenure.raiseTo(token));
    }

    /** As {@link #raiseTo}, for a part that has just been gathered under a shorter or a renewing lease. */
    CompletableFuture<Void> growTo(Lease full, long token) {
        return whileHeld(tenure -> tenure.growTo(full, token));
    }

    /** Ends the gathering of a part: from now on it has its caller's owner and options, and the token of the whole. */
    void seal(@Nullable Thread owner, LockOptions options, Acquisition whole) {
        line.update(() -> hold.seal(owner, options, whole));
    }

    @Override
    void watch(Losses.Watcher watcher) {
        line.update(() -> {
            if (!closed) {
                hold.watch(this, watcher);
            }
        });
    }

    @Override
    CompletableFuture<Exit> leave(CallMode callMode) {
        return line.compute(callMode, this::leaveOnce);
    }

    /** Another part of this entry's bundle is lost. The hold is then lost too, unless its thread has other uses for it. */
    @SuppressWarnings("FutureReturnValueIgnored") // The bundle has its loss already.
    void forfeit(LossCause cause) {
        line.update(() -> {
            if (closed || hold.tenure().hold() != hold) {
                return;
            }
            if (hold.isEnteredOnce()) {
                hold.forfeit(cause);
            } else {
                leaveOnce();
            }
        });
    }

    private CompletableFuture<Exit> leaveOnce() {
        if (closed) {
            return CompletableFuture.completedFuture(Exit.CLEAN);
        }
        closed = true;
        return hold.leave(this);
    }

    private CompletableFuture<Void> whileHeld(Function<Tenure, CompletableFuture<Void>> request) {
        return line.compute(CallMode.NON_BLOCKING, () -> {
            Tenure tenure = hold.tenure();
            tenure.expireIfDue();
            return closed || tenure.hold() == null ? CompletableFuture.completedFuture(null) : request.apply(tenure);
        });
    }
}
