package io.holdfast.chaos.soak;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a client process to a quarter of a core, so that a soak leaves room on its machine. Calls spread evenly would
 * seldom meet, so they come in bursts, on a beat of the monotonic clock that all processes share.
 */
final class Pace {
    private static final long BEAT_NANOS = Duration.ofMillis(250).toNanos();
    private static final long WORK_NANOS_PER_BEAT = BEAT_NANOS / 4;
    private static final int LONGEST_WAIT_BEATS = 4;
    private static final long LARGEST_DEBT_NANOS = 2 * WORK_NANOS_PER_BEAT;
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private long beat;
    private long allowed;

    /** The wait is bounded, because the process may use up its share without any call. */
    void awaitTurn() {
        for (int beats = 0; beats < LONGEST_WAIT_BEATS && !mayWork(); beats++) {
            LockSupport.parkNanos(BEAT_NANOS - Math.floorMod(System.nanoTime(), BEAT_NANOS));
        }
    }

    private synchronized boolean mayWork() {
        long now = Math.floorDiv(System.nanoTime(), BEAT_NANOS);
        long worked = SYSTEM.getProcessCpuTime();
        if (now != beat) {
            beat = now;
            // Unused time is not saved up. An overrun is paid back, unless it is as large as a JVM's start.
            allowed = Math.max(Math.min(allowed, worked), worked - LARGEST_DEBT_NANOS) + WORK_NANOS_PER_BEAT;
        }
        return worked < allowed;
    }
}
