package io.holdfast.internal.engine;

import io.holdfast.LockOptions;
import io.holdfast.LossCause;
import io.holdfast.internal.engine.WaitQueue.Waiter;
import io.holdfast.internal.util.Bugs;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockKey;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one client is using. Callers who want a key exclusively, in the usual order, share one state machine, and so one place
 * in Redis's queue. Any other call has one to itself, since it holds or waits in Redis beside the rest. A key that is not in use takes no room.
 */
final class KeyTable {
    private final EngineContext context;
    private final ConcurrentHashMap<LockKey, KeyMonitor> common = new ConcurrentHashMap<>();
    private final Set<KeyMonitor> separate = ConcurrentHashMap.newKeySet();

    /** Those of {@link #separate} that a thread may enter again. Minimum holds leave it, or each call would search them all. */
    private final ConcurrentHashMap<OwnedKey, List<KeyMonitor>> owned = new ConcurrentHashMap<>();

    private final CompletableFuture<Void> drained = new CompletableFuture<>();

    KeyTable(EngineContext context) {
        this.context = context;
    }

    EngineContext context() {
        return context;
    }

    /** Puts a call into its key's queue. */
    KeyAcquire enqueue(LockRequest request, LockOptions options, Requester requester, Duration wait, CallMode mode) {
        Waiter waiter = new Waiter(request, options, requester, context.now(), wait);
        while (true) {
            KeyMonitor monitor = open(request, requester.owner);
            if (monitor.compute(mode, state -> state.join(waiter))) {
                if (mode == CallMode.MAY_BLOCK && !waiter.result.isDone()) {
                    // The backend may not have used this thread after all, and the waiter then needs its alarm.
                    monitor.tick();
                }
                return new KeyAcquire(context, monitor, waiter);
            }
        }
    }

    /** Where this thread may have a hold on the key. */
    List<KeyMonitor> mayHold(Thread thread, LockKey key) {
        List<KeyMonitor> own = owned.isEmpty() ? List.of() : owned.getOrDefault(new OwnedKey(key, thread), List.of());
        KeyMonitor shared = common.get(key);
        return shared == null ? own : own.isEmpty() ? List.of(shared) : concat(own, List.of(shared));
    }

    int size() {
        return common.size() + separate.size();
    }

    /** Read from the keys themselves, so there is no second record to keep up or to go wrong. */
    Set<Acquisition> acquisitions() {
        Set<Acquisition> found = new HashSet<>();
        forEachHold(hold -> Optional.ofNullable(hold.acquisition()).ifPresent(found::add));
        return found;
    }

    /** Refuses present and future waiters. The future completes when no key is in use any more. */
    CompletableFuture<Void> close() {
        context.closed().set(true);
        all().forEach(monitor -> monitor.update(KeyState::clientClosing));
        signalIfDrained();
        return drained;
    }

    /** Tells the holders that the client is closing. Answers whether any has a callback, and so may soon be done. */
    boolean tellHolders() {
        AtomicBoolean anyWatched = new AtomicBoolean();
        forEachHold(hold -> {
            anyWatched.compareAndSet(false, hold.isWatched());
            hold.lose(LossCause.CLIENT_CLOSED);
        });
        return anyWatched.get();
    }

    /** Leaves the locks that are still held to the end of their leases. */
    void forgetHolders() {
        all().forEach(monitor -> monitor.update(KeyState::forgetHolder));
    }

    void renewAll() {
        forEachHold(hold -> hold.lease().renewNow());
    }

    /** See {@link KeyState#restart}. */
    void restart() {
        all().forEach(monitor -> Bugs.contain(monitor::restart));
    }

    private KeyMonitor open(LockRequest request, @Nullable Thread owner) {
        LockKey key = request.key();
        if (!request.isPassable()) {
            return openSeparate(key, owner == null ? null : new OwnedKey(key, owner));
        }
        // A stack overflow inside computeIfAbsent can block that part of the map for good.
        KeyMonitor known = common.get(key);
        if (known != null) {
            return known;
        }
        KeyMonitor fresh = new KeyMonitor(context, key, kept -> {}, retired -> {
            common.remove(key, retired);
            signalIfDrained();
        });
        return Objects.requireNonNullElse(common.putIfAbsent(key, fresh), fresh);
    }

    private KeyMonitor openSeparate(LockKey key, @Nullable OwnedKey place) {
        KeyMonitor own = new KeyMonitor(context, key, kept -> disown(place, kept), retired -> {
            disown(place, retired);
            separate.remove(retired);
            signalIfDrained();
        });
        separate.add(own);
        if (place != null) {
            owned.merge(place, List.of(own), KeyTable::concat);
        }
        return own;
    }

    private void disown(@Nullable OwnedKey place, KeyMonitor left) {
        if (place != null) {
            owned.computeIfPresent(place, (same, monitors) -> {
                List<KeyMonitor> rest =
                        monitors.stream().filter(other -> other != left).toList();
                return rest.isEmpty() ? null : rest;
            });
        }
    }

    private void forEachHold(Consumer<LocalHold> event) {
        all().forEach(monitor ->
                monitor.update(state -> Optional.ofNullable(state.currentHold()).ifPresent(event)));
    }

    private Stream<KeyMonitor> all() {
        return Stream.concat(common.values().stream(), separate.stream());
    }

    /** Only {@code close} waits for this future, so completing it runs no other code. */
    private void signalIfDrained() {
        if (context.isClosed() && common.isEmpty() && separate.isEmpty()) {
            drained.complete(null);
        }
    }

    private static List<KeyMonitor> concat(List<KeyMonitor> some, List<KeyMonitor> more) {
        return Stream.concat(some.stream(), more.stream()).toList();
    }

    private record OwnedKey(LockKey key, Thread owner) {}
}
