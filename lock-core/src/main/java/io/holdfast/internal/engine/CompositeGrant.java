package io.holdfast.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.Lease;
import io.holdfast.LockOptions;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.LossCause;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.HeldKey;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.internal.util.WriteCoalescing;
import io.holdfast.spi.CallMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The grant of a path or a multi-name lock. It is valid while all its parts are, and is lost with the first. */
final class CompositeGrant implements Grant {
    private static final long TIME_TO_RENEW = 1250 * Nanos.MILLISECOND;

    private final EngineContext context;
    private final KeyClaims claims;
    private final LockOptions options;
    private final List<KeyGrant> entered;
    private final List<KeyGrant> fresh;
    private final List<KeyGrant> parts;
    private final long token;

    @GuardedBy("this")
    private final List<Watcher> watchers = new ArrayList<>(0);

    private final CompletableFuture<Void> told = new CompletableFuture<>();
    private volatile long since;
    private volatile @Nullable LossCause loss;
    private volatile boolean closed;

    /**
     * Call {@link #confirm} and then {@link #seal} before it goes to its caller.
     *
     * @param entered the parts that the thread held already
     * @param fresh the parts that were just granted. With none it is a mere re-entry, of which listeners hear nothing
     */
    CompositeGrant(
            EngineContext context,
            KeyClaims claims,
            LockOptions options,
            List<KeyGrant> entered,
            List<KeyGrant> fresh) {
        this.context = context;
        this.claims = claims;
        this.options = options;
        this.entered = entered;
        this.fresh = fresh;
        this.parts = Stream.concat(entered.stream(), fresh.stream()).toList();
        // Under a hold that covers it, a path is a re-entry, so that the thread's writes under both carry one token.
        this.token = entered.stream()
                .filter(outer -> claims.isNested() && !Modes.isIntention(outer.heldMode()))
                .filter(outer -> Modes.covers(outer.heldMode(), claims.last().mode()))
                .mapToLong(KeyGrant::token)
                .reduce((higher, deeper) -> deeper)
                .orElseGet(() -> parts.stream().mapToLong(KeyGrant::token).max().orElseThrow());
    }

    /** Closes them in one round trip. The future has the first loss. */
    static CompletableFuture<Exit> release(List<KeyGrant> parts) {
        return WriteCoalescing.during(() -> KeyGrant.leaveAll(parts));
    }

    /** Stores the token of the whole with every key, and starts the full lease. Fails if that does, or if a part is lost. */
    CompletableFuture<Void> confirm(BatchSizer batches) {
        boolean usable = isUsableUnconfirmed();
        CompletableFuture<Void> stored = batches.inBatches(Stream.concat(
                        entered.stream().filter(part -> part.token() < token).map(this::raising),
                        fresh.stream().map(this::growing))
                .toList());
        return (usable ? CompletableFuture.completedFuture(null) : stored).handle((done, failure) -> {
            if (failure != null) {
                throw Unavailable.from(name(), failure);
            }
            requireAllHeld();
            return null;
        });
    }

    /** Gives the parts their caller's owner and options, and tells the listeners. */
    CompositeGrant seal(Requester requester, long arrivedAt) {
        since = context.now();
        Acquisition whole = new Acquisition(name(), token, since, requester, requester.owner != null);
        fresh.forEach(part -> part.seal(options, whole));
        entered.forEach(part -> part.keepFor(options.lease()));
        if (!fresh.isEmpty()) {
            Duration waited = Duration.ofNanos(since - arrivedAt);
            context.events().publish(listener -> listener.onAcquired(name(), token, waited));
        }
        Watcher watcher = this::lose;
        parts.forEach(part -> part.watch(watcher));
        return this;
    }

    /**
     * Whether the caller need not wait for the confirmation, as after a hand-over. The one counter of a path has passed its token
     * already, and the path's own key shows that token. If the confirmation fails, a renewal has the time to make up for it.
     */
    private boolean isUsableUnconfirmed() {
        Lease lease = MinHold.firstLease(options);
        KeyGrant leaf = parts.stream()
                .filter(part -> !Modes.isIntention(part.mode()))
                .findFirst()
                .orElseThrow();
        return claims.isNested()
                && lease.isRenewing()
                && leaf.token() >= token
                && parts.stream().allMatch(part -> part.hasPassedTokenOf(leaf))
                && endsAt() - context.now() > Math.min(Nanos.of(lease.duration()) / 2, TIME_TO_RENEW);
    }

    private Supplier<CompletableFuture<Void>> raising(KeyGrant outer) {
        return () -> outer.raiseTo(token);
    }

    private Supplier<CompletableFuture<Void>> growing(KeyGrant part) {
        return () -> part.growTo(MinHold.firstLease(options), token);
    }

    private void requireAllHeld() {
        for (KeyGrant outer : entered) {
            LossCause cause = outer.currentLoss();
            if (cause != null) {
                throw outer.lostException(cause);
            }
        }
        if (!fresh.stream().allMatch(KeyGrant::isHeld)) {
            throw Unavailable.lock(
                    name(), Reason.UNREACHABLE, "one of its keys was lost while it gathered the others.", null);
        }
    }

    @Override
    public String name() {
        return claims.name();
    }

    @Override
    public long token() {
        return token;
    }

    @Override
    public List<HeldKey> keys() {
        return List.copyOf(parts);
    }

    @Override
    public @Nullable LossCause currentLoss() {
        LossCause found = null;
        for (int index = 0; found == null && loss == null && !closed && index < parts.size(); index++) {
            found = parts.get(index).currentLoss();
        }
        // Read last, since a part that is let go because another was lost shows no loss of its own.
        LossCause first = loss;
        return first != null ? first : found;
    }

    @Override
    public long endsAt() {
        return parts.stream().mapToLong(KeyGrant::endsAt).reduce(Nanos::earlier).orElseThrow();
    }

    @Override
    public CompletableFuture<Void> lengthen(Lease lease) {
        return CompletableFuture.allOf(
                parts.stream().map(part -> part.lengthen(lease)).toArray(CompletableFuture<?>[]::new));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The parts have gone, so nothing waits for a late watcher.
    public void watch(Watcher watcher) {
        LossCause known;
        synchronized (this) {
            known = loss;
            if (closed) {
                return;
            }
            if (known == null) {
                watchers.add(watcher);
                return;
            }
        }
        watcher.lost(known);
    }

    @Override
    public CompletableFuture<Exit> leave(CallMode mode) {
        synchronized (this) {
            if (closed) {
                return CompletableFuture.completedFuture(Exit.CLEAN);
            }
            closed = true;
        }
        Duration held = Duration.ofNanos(context.now() - since);
        return release(parts).thenApply(exit -> {
            LossCause first = loss;
            if (first == null && exit.loss() == null && !fresh.isEmpty()) {
                context.events().publish(listener -> listener.onReleased(name(), token, held));
            }
            return first == null ? exit : new Exit(first);
        });
    }

    private CompletableFuture<Void> lose(LossCause cause) {
        List<Watcher> toTell;
        synchronized (this) {
            if (loss != null) {
                return told;
            }
            loss = cause;
            toTell = List.copyOf(watchers);
            watchers.clear();
        }
        Futures.always(Watcher.tellAll(toTell, cause), () -> told.complete(null));
        if (!fresh.isEmpty()) {
            context.events().publishLoss(name(), token, options.lease(), cause);
        }
        // A closing client tells each part by itself, and gives up none.
        for (int index = parts.size() - 1; index >= 0 && cause != LossCause.CLIENT_CLOSED; index--) {
            parts.get(index).forfeit(cause);
        }
        return told;
    }
}
