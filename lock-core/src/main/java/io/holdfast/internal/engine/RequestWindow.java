package io.holdfast.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.holdfast.internal.util.Scheduler;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how many requests of one kind a client has in flight. The rest wait here for a {@link Turn}, and not in the connection's queue,
 * where a renewal would have to wait behind them. With room and nobody waiting, a turn costs one atomic increment.
 */
final class RequestWindow {
    static final int SIZE = 512;

    /** After so long with no answer, a new window is opened, so that one dead master does not stop the keys of the others. */
    private static final long STALL = 500 * Nanos.MILLISECOND;

    /** Who gets the next turn, from first to last. */
    enum Priority {
        /** Its call holds other keys, which it would have to renew while it waited here. It may fill a second window, as may the next. */
        HOLDING_KEYS,
        /** It claims a lock that may be waiting for this client, or frees one that others wait for. */
        URGENT,
        /** The first ask of a caller whose time is up, as a single try's is from the start. */
        FIRST_AND_OVERDUE,
        /** A further ask, on which the answer to such a caller depends. */
        OVERDUE,
        /** A first ask, or the release of a place in a queue. */
        USUAL,
        /** A repetition, for which there is no news. */
        ROUTINE;

        Priority orHigher(Priority other) {
            return compareTo(other) <= 0 ? this : other;
        }
    }

    private final Scheduler scheduler;
    private final AtomicBoolean servingSoon = new AtomicBoolean();

    /** It is replaced to forget the turns that are out, each of which knows the counter that it was counted in. */
    private volatile AtomicInteger inFlight = new AtomicInteger();

    private volatile boolean anyWaiting;

    /** When the queue formed, or a turn was last given back while there was one. */
    private volatile long movedAt;

    private volatile boolean closed;

    @GuardedBy("this")
    private Map<Priority, Set<Turn>> waiting = new EnumMap<>(Priority.class);

    RequestWindow(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** {@code onGiven} runs on the timer's thread, when a turn that had to wait has come. */
    Turn newTurn(Runnable onGiven) {
        return new Turn(SIZE, onGiven);
    }

    /** A turn that comes only while fewer than so many requests are in flight, even if it is urgent. */
    Turn newTurn(int most, Runnable onGiven) {
        return new Turn(most / 2, onGiven);
    }

    /** For the timer's thread, a few times a second. */
    void poll() {
        if (anyWaiting && Nanos.reached(scheduler.nanoTime(), movedAt + STALL)) {
            movedAt = scheduler.nanoTime();
            inFlight = new AtomicInteger();
            serve();
        }
    }

    /** Forgets every turn, since an Error may have lost some. The restart of each key then takes new ones. */
    synchronized void restart() {
        waiting = new EnumMap<>(Priority.class);
        inFlight = new AtomicInteger();
        anyWaiting = false;
        servingSoon.set(false);
    }

    /** Lets everything through, so that the closed backend fails it. */
    void close() {
        closed = true;
        for (Turn next = admitNext(); next != null; next = admitNext()) {
            next.onGiven.run();
        }
    }

    private boolean admit(Turn turn, Priority priority) {
        AtomicInteger count = inFlight;
        if (count.incrementAndGet() > (priority.compareTo(Priority.URGENT) <= 0 ? 2 * turn.size : turn.size)
                && !closed) {
            count.decrementAndGet();
            return false;
        }
        turn.countedIn = count;
        return true;
    }

    private synchronized boolean admitOrQueue(Turn turn, Priority priority) {
        if (turn.queuedAs == priority) {
            return turn.countedIn != null;
        }
        if (turn.countedIn != null && turn.queuedAs != null && priority.compareTo(turn.queuedAs) < 0) {
            return true;
        }
        // It joins the queue of its new priority, even if its turn had come under a higher one.
        turn.end();
        if (!anyWaiting) {
            movedAt = scheduler.nanoTime();
        }
        // Set before the count is read, so that a turn which ends meanwhile either leaves room here or serves the
        // queue.
        anyWaiting = true;
        Priority first = firstWaiting();
        if ((closed || first == null || priority.compareTo(first) < 0) && admit(turn, priority)) {
            anyWaiting = first != null;
            return true;
        }
        waiting.computeIfAbsent(priority, none -> new LinkedHashSet<>()).add(turn);
        turn.queuedAs = priority;
        if (inFlight.get() < turn.size) {
            serveSoon();
        }
        return false;
    }

    private synchronized void dequeue(Turn turn) {
        Set<Turn> queue = turn.queuedAs == null ? null : waiting.get(turn.queuedAs);
        turn.queuedAs = null;
        if (queue != null && queue.remove(turn)) {
            anyWaiting = firstWaiting() != null;
        }
    }

    /** The timer's thread serves the queue, since a turn ends under one key's monitor and the next begins under another's. */
    private void serveSoon() {
        if (servingSoon.compareAndSet(false, true)) {
            scheduler.after(0, this::serve);
        }
    }

    /** Serves one window at most, so that renewals which fall due meanwhile get the timer's thread. */
    private void serve() {
        servingSoon.set(false);
        for (int served = 0; served < SIZE; served++) {
            Turn next = admitNext();
            if (next == null) {
                return;
            }
            next.onGiven.run();
        }
        serveSoon();
    }

    private synchronized @Nullable Turn admitNext() {
        Priority first = firstWaiting();
        if (first == null) {
            return null;
        }
        Set<Turn> queue = Objects.requireNonNull(waiting.get(first));
        Turn next = queue.iterator().next();
        if (!admit(next, first)) {
            return null;
        }
        queue.remove(next);
        anyWaiting = firstWaiting() != null;
        return next;
    }

    @GuardedBy("this")
    private @Nullable Priority firstWaiting() {
        for (Map.Entry<Priority, Set<Turn>> queue : waiting.entrySet()) {
            if (!queue.getValue().isEmpty()) {
                return queue.getKey();
            }
        }
        return null;
    }

    /** The right to have one request in flight. It can be taken again after it has ended. Its methods run under its key's monitor. */
    final class Turn {
        private final int size;
        private final Runnable onGiven;

        /** While {@link #queuedAs} is set, the timer's thread may write this, and so it is read only after the window's monitor is taken. */
        private @Nullable AtomicInteger countedIn;

        private @Nullable Priority queuedAs;

        private Turn(int size, Runnable onGiven) {
            this.size = size;
            this.onGiven = onGiven;
        }

        /** Whether the request may be sent now. If not, it waits at this priority. */
        boolean take(Priority priority) {
            return (queuedAs == null && (countedIn != null || (!anyWaiting && admit(this, priority))))
                    || admitOrQueue(this, priority);
        }

        /** Whether it is waiting, or had to before it came. */
        boolean hasWaited() {
            return queuedAs != null;
        }

        /** Gives the turn back, or stops waiting for it. */
        void end() {
            if (queuedAs != null) {
                dequeue(this);
            }
            AtomicInteger count = countedIn;
            if (count != null) {
                countedIn = null;
                count.decrementAndGet();
                if (anyWaiting) {
                    movedAt = scheduler.nanoTime();
                    serveSoon();
                }
            }
        }
    }
}
