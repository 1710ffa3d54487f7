package io.holdfast.internal.engine;

import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockOptions;
import io.holdfast.internal.engine.PuppetBackend.Puppet;
import io.holdfast.spi.Possession;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/** Lincheck's model checker runs each race under many interleavings, the same ones every time. */
class EngineRacesTest {
    private static final int INTERLEAVINGS = 100;

    @Test
    void handOverTimeoutAndCancelLeaveAKnownHolderOrNothing() {
        explore(() -> {
            Rig rig = new Rig();
            CompletableFuture<LockHandle> asked = rig.ask(100);
            Puppet ticket = rig.ticket();
            ticket.busy();

            race(() -> ticket.handOver(1, 7), () -> rig.clock.advance(100), () -> asked.cancel(false));

            closeIfGranted(asked);
            requireClean(rig);
        });
    }

    @Test
    void replyMessageAndCancelLeaveAKnownHolderOrNothing() {
        explore(() -> {
            Rig rig = new Rig();
            CompletableFuture<LockHandle> asked = rig.ask(100);
            Puppet ticket = rig.ticket();

            race(ticket::busy, () -> ticket.handOver(1, 7), () -> asked.cancel(false));

            closeIfGranted(asked);
            requireClean(rig);
        });
    }

    @Test
    void theLastGrantAndCancelLeaveAllNamesOrNone() {
        explore(() -> {
            Rig rig = new Rig();
            CompletableFuture<LockHandle> asked =
                    rig.client.lockAll(List.of("a", "b")).acquireAsync(Duration.ZERO);
            rig.backend.latest("a").grant(100);
            Puppet last = rig.backend.latest("b");

            race(() -> last.grant(200), () -> asked.cancel(false));

            closeIfGranted(asked);
            requireClean(rig);
        });
    }

    @Test
    void aHandleThatOnceSaidNoNeverSaysYes() {
        explore(() -> {
            Rig rig = new Rig();
            LockHandle held = rig.hold(LockOptions.defaults());
            rig.clock.advance(10_000);
            rig.clock.pause(19_690);
            boolean[] first = new boolean[1];

            race(() -> rig.ticket().extension.complete(Possession.HELD), () -> {
                rig.clock.pause(20);
                first[0] = held.isHeld();
            });

            require(first[0] || !held.isHeld(), "the lock came back");
        });
    }

    @Test
    void aLossIsToldOnceAndOnlyIfCloseReportsIt() {
        explore(() -> {
            Rig rig = new Rig();
            LockHandle held = rig.hold(LockOptions.defaults());
            AtomicInteger told = new AtomicInteger();
            AtomicInteger thrown = new AtomicInteger();
            held.onLost(cause -> told.incrementAndGet());
            rig.clock.advance(10_000);
            Runnable close = () -> {
                try {
                    held.close();
                } catch (LockLostException lost) {
                    thrown.incrementAndGet();
                }
            };

            race(() -> rig.ticket().extension.complete(Possession.NOT_HELD), close, close);

            require(told.get() <= 1 && told.get() == thrown.get(), "told and thrown differ");
            requireClean(rig);
        });
    }

    @Test
    void callersThatComeAndGoHoldOneAtATimeUnderRisingTokens() {
        explore(() -> {
            Rig rig = new Rig();
            rig.backend.grantsFrom = 100;
            AtomicInteger inside = new AtomicInteger();
            AtomicInteger orderlyTurns = new AtomicInteger();
            AtomicLong lastToken = new AtomicLong();
            Runnable caller = () -> rig.ask(1000).thenAccept(held -> {
                if (inside.incrementAndGet() == 1 && lastToken.getAndSet(held.token()) < held.token()) {
                    orderlyTurns.incrementAndGet();
                }
                inside.decrementAndGet();
                held.closeAsync();
            });

            race(caller, caller);

            require(orderlyTurns.get() == 2, "a turn was missed, shared or out of order");
            requireClean(rig);
        });
    }

    @Test
    void aCallThatRacesWithClosingKeepsNothing() {
        explore(() -> {
            Rig rig = new Rig();
            rig.backend.grantsFrom = 100;
            LockHandle[] got = new LockHandle[1];

            race(rig.client::close, () -> {
                try {
                    got[0] = rig.client
                            .lock(Rig.NAME)
                            .acquireAsync(Duration.ZERO)
                            .exceptionally(closed -> null)
                            .join();
                } catch (IllegalStateException closed) {
                    got[0] = null;
                }
            });

            require(got[0] == null || !got[0].isHeld(), "a lock outlived its client");
            requireClean(rig);
        });
    }

    private static void explore(Runnable race) {
        Lincheck.runConcurrentTest(INTERLEAVINGS, race);
    }

    private static void race(Runnable... contestants) {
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

    private static void closeIfGranted(CompletableFuture<LockHandle> asked) {
        require(asked.isDone(), "the call never ended");
        if (!asked.isCompletedExceptionally()) {
            require(asked.join().isHeld(), "the handle is not held");
            asked.join().close();
        }
    }

    private static void requireClean(Rig rig) {
        String leftovers = rig.leftovers();
        require(leftovers.isEmpty(), leftovers);
    }

    /** Plain checks keep an assertion library's own code out of the interleavings. */
    private static void require(boolean kept, String breach) {
        if (!kept) {
            throw new AssertionError(breach);
        }
    }
}
