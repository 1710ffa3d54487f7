package io.holdfast.bench.measure;

import java.util.Iterator;
import java.util.stream.LongStream;

/** The callers of an {@link OpenLoop}, in the order in which they are due, and without an end. Not thread-safe. */
interface Timetable {

    /** One caller, due so long after the start. */
    record Arrival(long dueNanos, Call call) {}

    /** What a caller does, on a thread that took it up {@code lateNanos} after it was due. */
    interface Call {
        /** Returns the nanoseconds from when it was due until it had the lock. {@code own} is the thread's operation. */
        long make(Operation own, long lateNanos) throws InterruptedException;
    }

    Arrival next();

    /** Callers at equal intervals, each of whom runs the operation of the thread that is free. */
    static Timetable even(int perSecond) {
        Iterator<Arrival> arrivals = LongStream.iterate(0, caller -> caller + 1)
                .mapToObj(caller -> new Arrival((long) (caller * 1e9 / perSecond), (own, late) -> late + own.run()))
                .iterator();
        return arrivals::next;
    }
}
