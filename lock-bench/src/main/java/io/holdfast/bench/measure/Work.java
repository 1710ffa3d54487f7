package io.holdfast.bench.measure;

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
    static Work waiting(long millis) {
        return () -> Thread.sleep(millis);
    }
}
