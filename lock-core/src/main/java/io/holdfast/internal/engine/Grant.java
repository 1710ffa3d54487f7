package io.holdfast.internal.engine;

import io.holdfast.Lease;
import io.holdfast.LockLostException;
import io.holdfast.LossCause;
import io.holdfast.internal.util.HeldKey;
import io.holdfast.spi.CallMode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a call was granted, and its handle stands for: one {@link KeyGrant}, or a {@link CompositeGrant} of them. */
interface Grant {
    String name();

    long token();

    List<HeldKey> keys();

    /** Why the lock is lost by now, or null. */
    @Nullable
    LossCause currentLoss();

    long endsAt();

    /** The future says only when Redis's answer has been taken in. */
    CompletableFuture<Void> lengthen(Lease lease);

    /** Tells the watcher once of a loss, unless the grant is left first. */
    void watch(Watcher watcher);

    /** Gives the grant up, on any thread. The future has the loss to report, if any. */
    CompletableFuture<Exit> leave(CallMode mode);

    default LockLostException lostException(LossCause cause) {
        return new LockLostException(name(), token(), cause);
    }

    /** Hears of a loss, and does not block. It is never called under a monitor. */
    interface Watcher {
        /** What is left of the lock waits briefly for the future. */
        CompletableFuture<?> lost(LossCause cause);

        static CompletableFuture<Void> tellAll(List<Watcher> watchers, LossCause cause) {
            return CompletableFuture.allOf(
                    watchers.stream().map(watcher -> watcher.lost(cause)).toArray(CompletableFuture<?>[]::new));
        }
    }

    /** How a grant ended. */
    record Exit(@Nullable LossCause loss) {
        static final Exit CLEAN = new Exit(null);
    }
}
