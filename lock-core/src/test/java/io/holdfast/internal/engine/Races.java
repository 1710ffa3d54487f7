package io.holdfast.internal.engine;

import io.holdfast.LockHandle;
import java.util.concurrent.CompletableFuture;
import org.jetbrains.lincheck.Lincheck;

/** Lincheck's model checker runs each race under many interleavings, the same ones every time. */
final class Races {
    private static final int INTERLEAVINGS = 100;

    private Races() {}

    static void explore(Runnable race) {
        Lincheck.runConcurrentTest(INTERLEAVINGS, race);
    }

    static void race(Runnable... contestants) {
        Thread[] threads = new Thread[contestants.length];
        Throwable[] thrown = new Throwable[1];
        for (int index = 0; index < threads.length; index++) {
            Runnable contestant = contestants[index];
            threads[index] = new Thread(() -> {
                try {
                    contestant.run();
                } catch (RuntimeException failure) {
                    thrown[0] = failure;
                }
            });
            threads[index].start();
        }
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException interrupt) {
            throw new AssertionError(interrupt);
        }
        if (thrown[0] != null) {
            throw new AssertionError(thrown[0]);
        }
    }

    static void closeIfGranted(CompletableFuture<LockHandle> asked) {
        require(asked.isDone(), "the call never ended");
        if (!asked.isCompletedExceptionally()) {
            require(asked.join().isHeld(), "the handle is not held");
            asked.join().close();
        }
    }

    static void requireClean(Rig rig) {
        String leftovers = rig.leftovers();
        require(leftovers.isEmpty(), leftovers);
    }

    /** Plain checks keep an assertion library's own code out of the interleavings. */
    static void require(boolean kept, String breach) {
        if (!kept) {
            throw new AssertionError(breach);
        }
    }
}
