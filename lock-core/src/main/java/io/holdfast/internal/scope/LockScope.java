package io.holdfast.internal.scope;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.HandleDelivery;
import io.holdfast.internal.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A held lock in the context of a subscription or coroutine, linked to those of the calls around it. The work is its first
 * user, and a transaction can be another. The handle is closed when the last user has released it.
 */
public final class LockScope {
    private final DistributedLock lock;
    private final LockHandle handle;
    private final AtomicInteger users;
    private final @Nullable LockScope outer;
    private final Set<CompletableFuture<?>> stoppingInside = ConcurrentHashMap.newKeySet();

    private LockScope(DistributedLock lock, LockHandle handle, AtomicInteger users, @Nullable LockScope outer) {
        this.lock = lock;
        this.handle = handle;
        this.users = users;
        this.outer = outer;
    }

    /**
     * Asks for the lock. The caller must release the scope unless it succeeds in cancelling the future.
     *
     * @throws IllegalStateException if an outer scope holds the lock. Entering it again would admit every concurrent
     *     branch of the work, since they all have the same context.
     */
    public static CompletableFuture<LockScope> acquire(
            DistributedLock lock, Duration maxWait, @Nullable LockScope outer) {
        for (LockScope each = outer; each != null; each = each.outer) {
            if (each.isOpen() && each.lock.overlaps(lock)) {
                throw new IllegalStateException("Lock " + Text.quote(lock.name()) + " is held by an enclosing call of "
                        + "this subscription or coroutine, and is not reentrant. Pass that call's handle on instead.");
            }
        }
        CompletableFuture<LockScope> scope = new CompletableFuture<>();
        HandleDelivery.acquire(
                lock, maxWait, handle -> new LockScope(lock, handle, new AtomicInteger(1), outer), scope);
        return scope;
    }

    /** The handle of a context's scope. Throws {@link IllegalStateException} if it has none. */
    public static LockHandle handleOf(@Nullable LockScope innermost) {
        if (innermost == null) {
            throw new IllegalStateException("This subscription or coroutine runs under no lock. "
                    + "Call currentLock inside withLock, or inside a @Locked method that is called through its bean. "
                    + "A blocking @Locked method has its lock in CurrentLock.");
        }
        return innermost.handle;
    }

    public LockHandle handle() {
        return handle;
    }

    public boolean isOpen() {
        return users.get() > 0;
    }

    /** This scope and those around it. */
    public List<LockScope> withOuterScopes() {
        List<LockScope> scopes = new ArrayList<>();
        for (LockScope each = this; each != null; each = each.outer) {
            scopes.add(each);
        }
        return scopes;
    }

    /** Adds a user, who must release it. False if the handle has been closed. */
    public boolean retain() {
        return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    /** As {@link #retain}, for a later call that has other scopes around it. Null if the handle has been closed. */
    public @Nullable LockScope retainWithin(@Nullable LockScope newOuter) {
        return retain() ? new LockScope(lock, handle, users, newOuter) : null;
    }

    /** Has the scopes around this one wait for its cancelled work, which they would otherwise take for ended. */
    // The added stage only tidies up, and futures are compared by identity.
    @SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"})
    public void keepOuterScopesUntil(CompletableFuture<?> stopped) {
        for (LockScope each = outer; each != null; each = each.outer) {
            Set<CompletableFuture<?>> stopping = each.stoppingInside;
            stopping.add(stopped);
            stopped.whenComplete((done, failure) -> stopping.remove(stopped));
        }
    }

    /** Ends one use, once cancelled work inside has stopped. The future fails with {@link LockLostException} if the lock was lost. */
    public CompletableFuture<Void> release() {
        return Futures.afterwards(
                CompletableFuture.allOf(stoppingInside.toArray(CompletableFuture<?>[]::new)), this::releaseAtOnce);
    }

    /** As {@link #release}, for a transaction. It must not wait for cancelled work, which may be waiting for its commit. */
    public CompletableFuture<Void> releaseAtOnce() {
        // Checked first, because another user may close the handle once this one has gone.
        CompletableFuture<Void> stillHeld = CompletableFuture.runAsync(handle::ensureHeld, Runnable::run);
        return users.decrementAndGet() == 0 ? handle.closeAsync() : stillHeld;
    }
}
