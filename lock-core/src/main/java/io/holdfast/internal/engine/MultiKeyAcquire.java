package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.GatheredKeys.ALL;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.Lease;
import io.holdfast.LockMode;
import io.holdfast.LockOptions;
import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;
import io.holdfast.internal.util.Futures;
import io.holdfast.internal.util.Scheduler;
import io.holdfast.internal.util.Unavailable;
import io.holdfast.internal.util.WriteCoalescing;
import io.holdfast.spi.CallMode;
import io.holdfast.spi.LockRequest;
import io.holdfast.spi.Precedence;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One call that wants several keys, all or none. It tries the keys that it lacks in batches. If one is refused, it releases the
 * later ones and waits for that one. So it never waits while it holds a later key, which rules out deadlock.
 *
 * <p>One step follows another, each started by the answers to the last. The monitor only settles the race between that
 * chain and the end of the call, and is never held while a key's monitor is entered.
 */
final class MultiKeyAcquire implements PendingAcquire {
    /** Until it has every key the caller is a waiter, and a dead waiter may delay nobody for more than 3 s. */
    private static final Lease PROVISIONAL = Lease.renewing(Duration.ofMillis(2500));

    /** With the time that the call has taken so far, how long a rival may need to release a key that it cannot use. */
    private static final long RIVAL_RELEASE = 100 * Nanos.MILLISECOND;

    /** How long a call at first keeps earlier keys while it waits for one. That ends before their renewal is due. */
    private static final long KEEP_EARLIER_KEYS = 700 * Nanos.MILLISECOND;

    private final KeyTable table;
    private final EngineContext context;
    private final KeyClaims claims;
    private final LockOptions options;
    private final Requester requester;
    private final Reentry reentry;
    private final BatchSizer batches;
    private final GatheredKeys gathered;
    private final int keyCount;
    private final long arrivedAt;
    private final long deadline;
    private final CompletableFuture<Optional<CompositeGrant>> result = new CompletableFuture<>();
    private final AtomicBoolean delivered = new AtomicBoolean();

    @GuardedBy("this")
    private List<KeyAcquire> asking = List.of();

    private volatile @Nullable Runnable verdict;
    private volatile @Nullable Busy busy;
    private volatile @Nullable Long rivalsReleasedBy;

    @GuardedBy("this")
    private boolean hasReleasedEarlierKeys;

    MultiKeyAcquire(
            KeyTable table,
            KeyClaims claims,
            LockOptions options,
            Requester requester,
            Reentry reentry,
            Duration wait) {
        this.table = table;
        this.context = table.context();
        this.claims = claims;
        this.options = options;
        this.requester = requester;
        this.reentry = reentry;
        this.keyCount = reentry.wanted().size();
        this.gathered = new GatheredKeys(keyCount, !claims.isNested());
        this.arrivedAt = context.now();
        this.deadline = arrivedAt + Nanos.of(wait);
        this.batches =
                new BatchSizer(context::now, context.commandTimeoutNanos(), deadline + context.commandTimeoutNanos());
    }

    MultiKeyAcquire start() {
        // Two paths conflict at one key only. Two sets of names could each get some, so the first name decides.
        ask(0, claims.isNested() ? keyCount : 1, claims.isNested() ? deadline : arrivedAt);
        if (!result.isDone()) {
            Scheduler.Alarm lastMoment = context.scheduler().at(deadline + context.commandTimeoutNanos(), () -> {
                fail(outage());
                deliver();
            });
            Futures.always(result, lastMoment::cancel);
        }
        return this;
    }

    @Override
    public CompletableFuture<Optional<CompositeGrant>> result() {
        return result;
    }

    @Override
    public Busy busy() {
        return Objects.requireNonNull(busy);
    }

    @Override
    public void withdraw() {
        giveUp(() -> result.cancel(false));
        deliver();
    }

    /**
     * Asks for the keys that it lacks from this one on, at most so many. If that is one, and it holds no later one, it waits until then.
     */
    private void ask(int from, int most, long until) {
        int[] keys;
        List<KeyGrant> kept;
        boolean mayWait;
        synchronized (this) {
            if (verdict != null || requester.ended) {
                return;
            }
            keys = gathered.lacking(from, most);
            // Read together with the verdict, since the end of the call takes the keys away.
            kept = gathered.held(ALL);
            requester.holdsKeys = !kept.isEmpty();
            mayWait = keys.length == 1 && gathered.held(key -> key > keys[0]).isEmpty();
        }
        if (keys.length == 0) {
            confirm(kept);
            return;
        }
        long askedAt = context.now();
        Duration wait = Duration.ofNanos(mayWait ? Math.max(0, until - askedAt) : 0);
        List<KeyAcquire> waiters = new ArrayList<>(keys.length);
        try {
            WriteCoalescing.during(() -> {
                for (int key : keys) {
                    waiters.add(table.enqueue(request(key), options, requester, wait, CallMode.NON_BLOCKING));
                }
                return waiters;
            });
        } catch (IllegalStateException closed) {
            fail(closed);
        }
        if (!noteAsking(waiters)) {
            waiters.forEach(MultiKeyAcquire::abandon);
            return;
        }
        if (!wait.isZero() && !options.isFair()) {
            releaseEarlierKeysLater(keys[0], waiters);
        }
        Futures.always(
                CompletableFuture.allOf(waiters.stream().map(KeyAcquire::result).toArray(CompletableFuture<?>[]::new)),
                () -> answered(keys, waiters, askedAt, wait.isZero()));
    }

    private LockRequest request(int key) {
        LockRequest request = reentry.wanted().get(key);
        boolean longer = request.lease().duration().compareTo(PROVISIONAL.duration()) > 0;
        return longer && !gathered.hasFullLease(key) ? request.withLease(PROVISIONAL) : request;
    }

    private synchronized boolean noteAsking(List<KeyAcquire> waiters) {
        asking = waiters;
        return verdict == null;
    }

    /**
     * Renewing the earlier keys of very many waiting calls would overload Redis, so a call keeps only its place in the
     * queue. It may then find an earlier key taken when its turn comes. From then on it keeps them longer by the time
     * that it has waited so far, which is about what another turn takes. The alarm is as urgent as a renewal's, or in a
     * crowd those would come first and make the crowd slower still.
     */
    private synchronized void releaseEarlierKeysLater(int key, List<KeyAcquire> waiters) {
        if (!gathered.held(other -> other < key).isEmpty()) {
            long now = context.now();
            Scheduler.Alarm alarm = context.scheduler()
                    .urgentlyAt(
                            now + KEEP_EARLIER_KEYS + (hasReleasedEarlierKeys ? now - arrivedAt : 0),
                            () -> Futures.always(CompositeGrant.release(takeEarlierKeys(key, waiters)), () -> {}));
            Futures.always(waiters.get(0).result(), alarm::cancel);
        }
    }

    @SuppressWarnings("ReferenceEquality") // It is this very step that must still be waiting.
    private synchronized List<KeyGrant> takeEarlierKeys(int key, List<KeyAcquire> waiters) {
        hasReleasedEarlierKeys = true;
        return asking == waiters ? gathered.take(other -> other < key) : List.of();
    }

    /** Keeps the grants up to the first refusal, and releases the rest before it goes on. */
    private void answered(int[] keys, List<KeyAcquire> waiters, long askedAt, boolean onlyTried) {
        int granted = (int)
                waiters.stream().takeWhile(waiter -> grantOf(waiter) != null).count();
        List<KeyGrant> later;
        synchronized (this) {
            if (verdict != null) {
                return;
            }
            asking = List.of();
            for (int at = 0; at < keys.length; at++) {
                gathered.put(keys[at], grantOf(waiters.get(at)));
            }
            later = granted == keys.length ? List.of() : gathered.take(key -> key >= keys[granted]);
        }
        if (onlyTried) {
            batches.record(keys.length, askedAt, granted == keys.length);
            int capacity = batches.capacity();
            requester.mostReleases = capacity < keyCount ? capacity : null;
        }
        if (granted == keys.length) {
            askForMore(granted);
            return;
        }
        int key = keys[granted];
        boolean briefly = onlyTried && mayBeReleasedSoon(key, keys.length);
        Futures.always(
                CompositeGrant.release(later),
                () -> Futures.then(
                        waiters.get(granted).result(),
                        none -> refused(key, waiters.get(granted).busy(), onlyTried, briefly),
                        failure -> failed(key, onlyTried, failure)));
    }

    private void askForMore(int lastGranted) {
        int room = batches.roomBeside(gathered.held(ALL).size());
        if (!gathered.areTriedUnderFullLease() && room <= 0) {
            gathered.goOnUnderFullLease();
            // Their renewals would slow the rest down, so the next one asks for the full lease.
            Lease full = reentry.wanted().get(0).lease();
            gathered.held(gathered::hasFullLease).forEach(part -> part.keepFor(full));
        }
        if (gathered.areTriedUnderFullLease()) {
            ask(0, batches.nextSize(), arrivedAt);
        } else {
            // Busy names are tried in growing numbers, or each refusal would waste a request for all the rest.
            int most = Math.min(room, claims.isNested() ? keyCount : 2 * lastGranted);
            ask(0, Math.min(batches.nextSize(), most), deadline);
        }
    }

    /**
     * Whether the key may be held only by a rival that was refused an earlier one. A rival path is refused an ancestor that admits this
     * one only if this one reads, or if its thread is inside already.
     */
    private boolean mayBeReleasedSoon(int key, int triedTogether) {
        if (!claims.isNested()) {
            // A large set's last batch may be of one name.
            return triedTogether > 1 || key > BatchSizer.LEAST;
        }
        return !request(key).key().isRoot()
                && (claims.last().mode() == LockMode.SHARED
                        || !reentry.entered().isEmpty()
                        || request(0).precedence() == Precedence.AHEAD);
    }

    private void refused(int key, Busy refusal, boolean onlyTried, boolean mayBeReleasedSoon) {
        busy = refusal;
        long now = context.now();
        if (onlyTried && !Nanos.reached(now, deadline)) {
            waitInOrder(key, gathered::hasFullLease);
        } else if (mayBeReleasedSoon && !Nanos.reached(now, rivalsReleasedBy(now))) {
            // The rival gives up, so this call must not, or two tries would have no winner.
            ask(0, 1, rivalsReleasedBy(now));
        } else {
            Duration waited = Duration.ofNanos(now - arrivedAt);
            giveUp(() -> {
                context.events().publish(listener -> listener.onTimeout(claims.name(), waited));
                result.complete(Optional.empty());
            });
        }
    }

    /** All the keys of a call share this time, which begins at the first such refusal. */
    private long rivalsReleasedBy(long now) {
        long most = Math.min(5 * RIVAL_RELEASE, context.commandTimeoutNanos() / 4);
        long time = Objects.requireNonNullElse(rivalsReleasedBy, now + Math.min(RIVAL_RELEASE + now - arrivedAt, most));
        rivalsReleasedBy = time;
        return time;
    }

    private void failed(int key, boolean mayAskAgain, Throwable failure) {
        if (mayAskAgain && mayOutwait(failure)) {
            waitInOrder(key, gathered::hasFullLease);
        } else {
            fail(failure);
        }
    }

    /**
     * Goes on to wait for this key. Keys that are under their full lease, or in doubt, may not be kept meanwhile. It takes the earlier
     * ones again first, unless they are too many to renew.
     */
    private void waitInOrder(int key, IntPredicate notKept) {
        boolean alone = key >= batches.renewable();
        List<KeyGrant> released = gathered.willAwait(key, alone, notKept);
        Futures.always(CompositeGrant.release(released), () -> ask(alone ? key : 0, 1, deadline));
    }

    private void confirm(List<KeyGrant> granted) {
        CompositeGrant whole = new CompositeGrant(context, claims, options, reentry.entered(), granted);
        Futures.then(whole.confirm(batches), confirmed -> grant(whole), failure -> {
            // With nothing to ask for, nothing would pace the next try.
            if (mayOutwait(failure) && keyCount > 0) {
                waitInOrder(0, ALL);
            } else {
                fail(failure);
            }
        });
    }

    private void grant(CompositeGrant whole) {
        synchronized (this) {
            if (verdict != null) {
                return;
            }
            verdict = () -> result.complete(Optional.of(whole.seal(requester, arrivedAt)));
        }
        deliver();
    }

    private void fail(Throwable failure) {
        giveUp(() -> {
            if (failure instanceof LockUnavailableException unavailable) {
                context.events().publish(listener -> listener.onUnavailable(claims.name(), unavailable));
            }
            result.completeExceptionally(failure);
        });
    }

    /** A caller who is refused expects to have left nothing behind, so it waits for the first try at that. */
    private void giveUp(Runnable decided) {
        List<KeyGrant> all = new ArrayList<>(reentry.entered());
        List<KeyAcquire> unanswered;
        synchronized (this) {
            if (verdict != null) {
                return;
            }
            verdict = decided;
            all.addAll(gathered.take(ALL));
            unanswered = asking;
        }
        unanswered.forEach(MultiKeyAcquire::abandon);
        Futures.always(CompositeGrant.release(all), this::deliver);
    }

    private void deliver() {
        Runnable decided = verdict;
        if (decided != null && delivered.compareAndSet(false, true)) {
            decided.run();
        }
    }

    /** The reason of a key that is still unanswered, where that says more than silence. */
    private LockUnavailableException outage() {
        List<KeyAcquire> waiters;
        synchronized (this) {
            waiters = asking;
        }
        return waiters.stream()
                .filter(waiter -> !waiter.result().isDone())
                .map(KeyAcquire::outage)
                .filter(failure -> failure.reason() != Reason.UNREACHABLE)
                .findFirst()
                .orElseGet(this::tooSlow);
    }

    private LockUnavailableException tooSlow() {
        if (gathered.held(ALL).size() <= BatchSizer.LEAST) {
            return Unavailable.silent(claims.name(), context.backend().commandTimeout());
        }
        String why = "the call had too little time for its " + keyCount
                + " names. Redis or this client is slow, or Redis is down.";
        return Unavailable.lock(claims.name(), Reason.UNREACHABLE, why, null);
    }

    private boolean mayOutwait(Throwable failure) {
        return !Nanos.reached(context.now(), deadline)
                && failure instanceof LockUnavailableException unavailable
                && unavailable.reason().isTransient();
    }

    private static @Nullable KeyGrant grantOf(KeyAcquire answered) {
        return answered.result().isCompletedExceptionally()
                ? null
                : answered.result().join().orElse(null);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Whoever gave up has no use for the release's outcome.
    private static void abandon(KeyAcquire waiter) {
        waiter.withdraw();
        Futures.then(
                waiter.result(), grant -> grant.ifPresent(entry -> entry.leave(CallMode.NON_BLOCKING)), none -> {});
    }
}
