package io.holdfast.bench.measure;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** What a thread does while it holds a lock. */
interface Work {
    Work NONE = () -> {};

    void run() throws InterruptedException;

    /** Keeps a core busy, and is exact even for times that no operating system sleeps. */
    static Work spinning(long micros) {
        return () -> {
            long start = System.nanoTime();
            while (System.nanoTime() - start < micros * 1000) {
                Thread.onSpinWait();
            }
        };
    }

    /** Leaves the CPU to others, as a call to a database does. */
    static Work waiting(Duration time) {
        return () -> {
            // Thread.sleep rounds up to whole milliseconds on JDK 17.
            long end = System.nanoTime() + time.toNanos();
            for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
                LockSupport.parkNanos(left);
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            }
        };
    }
}
