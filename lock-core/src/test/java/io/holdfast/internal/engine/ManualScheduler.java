package io.holdfast.internal.engine;

import io.holdfast.internal.util.Scheduler;
import java.util.ArrayList;
import java.util.List;

/** A clock that moves only when told to. It starts just short of wrapping, as a real one may. */
final class ManualScheduler implements Scheduler {
    private final List<Entry> alarms = new ArrayList<>();
    private int alarmsSet;
    private long reads;
    private volatile long wallLead;
    private volatile long suspended;
    private volatile long now = Long.MAX_VALUE - 5_000_000_000L;

    @Override
    public long nanoTime() {
        reads++;
        return now;
    }

    @Override
    public long wallNanos() {
        return now + wallLead;
    }

    @Override
    public long uptimeNanos() {
        return now + suspended;
    }

    void stepWallClock(long millis) {
        wallLead = wallLead + millis * Nanos.MILLISECOND;
    }

    /** The monotonic clock stands still meanwhile. */
    void suspend(long millis) {
        suspended = suspended + millis * Nanos.MILLISECOND;
        stepWallClock(millis);
    }

    @Override
    public synchronized Alarm at(long dueNanos, Runnable task) {
        Entry entry = new Entry(dueNanos, task);
        alarms.add(entry);
        alarmsSet++;
        return entry;
    }

    @Override
    public synchronized void close() {
        alarms.clear();
    }

    /** Exact only in a test that has one thread. */
    long reads() {
        return reads;
    }

    synchronized int alarmCount() {
        return alarms.size();
    }

    synchronized int alarmsEverSet() {
        return alarmsSet;
    }

    /** Moves on, and runs each alarm at its own time. */
    void advance(long millis) {
        long end = now + millis * Nanos.MILLISECOND;
        for (Entry next = takeDueBy(end); next != null; next = takeDueBy(end)) {
            now = Nanos.later(now, next.due);
            next.task.run();
        }
        now = end;
    }

    /** Moves on while no alarm runs, as in a long pause. */
    void pause(long millis) {
        now = now + millis * Nanos.MILLISECOND;
    }

    private synchronized Entry takeDueBy(long end) {
        Entry first = null;
        for (Entry entry : alarms) {
            if (Nanos.reached(end, entry.due) && (first == null || entry.due - first.due < 0)) {
                first = entry;
            }
        }
        alarms.remove(first);
        return first;
    }

    private final class Entry implements Alarm {
        private final long due;
        private final Runnable task;

        Entry(long due, Runnable task) {
            this.due = due;
            this.task = task;
        }

        @Override
        public void cancel() {
            synchronized (ManualScheduler.this) {
                alarms.remove(this);
            }
        }
    }
}
