package io.holdfast.internal.engine;

import io.holdfast.LockHolder;
import io.holdfast.LockListener;
import io.holdfast.LockOptions;
import io.holdfast.LockUnavailableException;
import io.holdfast.spi.LockRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calls of this client that wait for one key. A waiter whose deadline has passed is overdue, and stays until it is refused. */
final class WaitQueue {
    private final EngineContext context;
    private final Effects effects;

    /** The ends of the list in order of arrival, which is linked through the waiters. */
    private @Nullable Waiter first;

    private @Nullable Waiter last;

    /** Null until there are two waiters at once, which most keys never have. */
    private @Nullable NavigableSet<Waiter> byDeadline;

    private @Nullable List<Waiter> refused;
    private long arrivals;
    private @Nullable Long earliestGiveUp;

    WaitQueue(EngineContext context, Effects effects) {
        this.context = context;
        this.effects = effects;
    }

    void add(Waiter waiter) {
        waiter.arrival = ++arrivals;
        append(waiter);
    }

    /** Keeps those whose callers still wait, in a new set, since an Error within the JDK's code may have damaged this one. */
    void rebuild() {
        List<Waiter> all = all();
        byDeadline = null;
        NavigableSet<Waiter> sorted = new TreeSet<>(WaitQueue::compareDeadlines);
        for (Waiter waiter : all) {
            if (waiter.requester.ended) {
                remove(waiter);
            } else {
                sorted.add(waiter);
            }
        }
        byDeadline = sorted;
    }

    boolean isEmpty() {
        return first == null;
    }

    @Nullable
    Waiter first() {
        return first;
    }

    /** How many waiters there have been so far. */
    long arrivals() {
        return arrivals;
    }

    boolean hasOverdue(long now) {
        return firstOverdue(now) != null;
    }

    /** The longest wait that is left, in nanoseconds. */
    long patience(long now) {
        Waiter latest = byDeadline == null || byDeadline.isEmpty() ? first : byDeadline.last();
        return latest == null ? 0 : Math.max(0, latest.deadline - now);
    }

    /** While the first waiter is overdue, the others need no alarm: whatever refuses the first refuses them too. */
    long dueAt(long now) {
        Waiter soonest = soonest();
        long deadline = soonest == null ? now + Nanos.NEVER : soonest.deadline;
        return Nanos.reached(now, deadline) ? giveUpAt(deadline) : deadline;
    }

    /** Whether a waiter must now fail without an answer. That is one command timeout after its deadline. */
    boolean mustGiveUp(long now) {
        Waiter overdue = firstOverdue(now);
        return overdue != null && Nanos.reached(now, giveUpAt(overdue.deadline));
    }

    void giveUpNoEarlierThan(long time) {
        earliestGiveUp = time;
    }

    void grant(Waiter waiter, LocalHold.Entry entry, long now) {
        remove(waiter);
        long waited = now - waiter.arrivedAt;
        effects.add(() -> {
            publish(waiter, listener -> listener.onAcquired(waiter.name(), entry.token(), Duration.ofNanos(waited)));
            waiter.result.complete(Optional.of(entry));
        });
    }

    /** A waiter that has been refused already gets that answer now. */
    void withdraw(Waiter waiter) {
        if (remove(waiter)) {
            waiter.refusal = () -> waiter.result.cancel(false);
        }
        answer(waiter);
    }

    void timeOutOverdue(long now, @Nullable LockHolder holder) {
        for (Waiter waiter = firstOverdue(now); waiter != null; waiter = firstOverdue(now)) {
            timeOut(waiter, now, holder);
        }
    }

    /** Times out whoever is left of the first {@code count} waiters that there have been. */
    void timeOutFirst(long count, long now, @Nullable LockHolder holder) {
        for (Waiter waiter = first(); waiter != null && waiter.arrival <= count; waiter = first()) {
            timeOut(waiter, now, holder);
        }
    }

    void failOverdue(long now, RuntimeException failure) {
        for (Waiter waiter = firstOverdue(now); waiter != null; waiter = firstOverdue(now)) {
            fail(waiter, failure);
        }
    }

    void failAll(RuntimeException failure) {
        all().forEach(waiter -> fail(waiter, failure));
    }

    /** Those that have timed out or failed since the last call. Each still needs its {@link #answer}. */
    List<Waiter> takeRefused() {
        List<Waiter> taken = refused == null ? List.of() : refused;
        refused = null;
        return taken;
    }

    /** Tells a refused caller, once. */
    void answer(Waiter waiter) {
        if (waiter.refusal != null) {
            effects.add(waiter.refusal);
            waiter.refusal = null;
        }
    }

    private long giveUpAt(long deadline) {
        long time = deadline + context.commandTimeoutNanos();
        return earliestGiveUp == null ? time : Nanos.later(time, earliestGiveUp);
    }

    private void timeOut(Waiter waiter, long now, @Nullable LockHolder holder) {
        waiter.busy = new PendingAcquire.Busy(waiter.name(), holder);
        Duration waited = Duration.ofNanos(now - waiter.arrivedAt);
        refuse(waiter, () -> {
            publish(waiter, listener -> listener.onTimeout(waiter.name(), waited));
            waiter.result.complete(Optional.empty());
        });
    }

    private void fail(Waiter waiter, RuntimeException failure) {
        refuse(waiter, () -> {
            if (failure instanceof LockUnavailableException unavailable) {
                publish(waiter, listener -> listener.onUnavailable(waiter.name(), unavailable));
            }
            waiter.result.completeExceptionally(failure);
        });
    }

    private void refuse(Waiter waiter, Runnable refusal) {
        remove(waiter);
        waiter.refusal = refusal;
        if (refused == null) {
            refused = new ArrayList<>(1);
        }
        refused.add(waiter);
    }

    /** No call lies between the changes of the links, here or in {@link #remove}, so no Error can break the list. */
    private void append(Waiter waiter) {
        Waiter before = last;
        waiter.previous = before;
        waiter.queued = true;
        last = waiter;
        if (before == null) {
            first = waiter;
        } else {
            before.next = waiter;
        }
        if (byDeadline != null) {
            byDeadline.add(waiter);
        } else if (before != null) {
            byDeadline = new TreeSet<>(WaitQueue::compareDeadlines);
            byDeadline.addAll(all());
        }
    }

    private boolean remove(Waiter waiter) {
        if (!waiter.queued) {
            return false;
        }
        if (byDeadline != null) {
            byDeadline.remove(waiter);
        }
        if (waiter.previous == null) {
            first = waiter.next;
        } else {
            waiter.previous.next = waiter.next;
        }
        if (waiter.next == null) {
            last = waiter.previous;
        } else {
            waiter.next.previous = waiter.previous;
        }
        waiter.previous = null;
        waiter.next = null;
        waiter.queued = false;
        return true;
    }

    private List<Waiter> all() {
        List<Waiter> all = new ArrayList<>();
        for (Waiter waiter = first; waiter != null; waiter = waiter.next) {
            all.add(waiter);
        }
        return all;
    }

    private @Nullable Waiter soonest() {
        return byDeadline == null || byDeadline.isEmpty() ? first : byDeadline.first();
    }

    private @Nullable Waiter firstOverdue(long now) {
        Waiter soonest = soonest();
        return soonest != null && Nanos.reached(now, soonest.deadline) ? soonest : null;
    }

    /** Listeners hear of a call for several keys once, and not for each key. */
    private void publish(Waiter waiter, Consumer<LockListener> event) {
        if (!waiter.request.isPart()) {
            context.events().publish(event);
        }
    }

    private static int compareDeadlines(Waiter one, Waiter other) {
        return one.deadline == other.deadline
                ? Long.compare(one.arrival, other.arrival)
                : Long.signum(one.deadline - other.deadline);
    }

    /** One call's wish for one key. */
    static final class Waiter {
        final LockRequest request;
        final LockOptions options;
        final Requester requester;
        final long deadline;

        /** Empty after a timeout, and cancelled once withdrawn. */
        final CompletableFuture<Optional<LocalHold.Entry>> result = new CompletableFuture<>();

        /** Set before the result of a timeout. */
        PendingAcquire.@Nullable Busy busy;

        private final long arrivedAt;
        private long arrival;
        private @Nullable Waiter previous;
        private @Nullable Waiter next;
        private boolean queued;
        private @Nullable Runnable refusal;

        Waiter(LockRequest request, LockOptions options, Requester requester, long now, Duration maxWait) {
            this.request = request;
            this.options = options;
            this.requester = requester;
            this.arrivedAt = now;
            this.deadline = now + Nanos.of(maxWait);
        }

        private String name() {
            return request.key().name();
        }
    }
}
