package io.holdfast.bench.measure;

/** What a thread does while it holds a lock. */
interface Work {
    Work NONE = () -> {};

    void run() throws InterruptedException;

    /** For times so short that no operating system sleeps them. */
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
