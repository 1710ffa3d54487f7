package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Races.closeIfGranted;
import static io.holdfast.internal.engine.Races.explore;
import static io.holdfast.internal.engine.Races.race;
import static io.holdfast.internal.engine.Races.require;
import static io.holdfast.internal.engine.Races.requireClean;

import io.holdfast.LockHandle;
import io.holdfast.internal.engine.PuppetBackend.Puppet;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Races that end a wait. */
@Tag("full")
class WaitingRacesTest {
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

    /** The moment between the last answer and the confirmation is too brief for the model checker to hit, so real threads try it often. */
    @Test
    void aCancelJustBeforeTheConfirmationLeavesAllNamesOrNone() {
        List<Rig> rigs = Stream.generate(Rig::new).limit(20_000).toList();
        List<CompletableFuture<LockHandle>> calls = rigs.stream()
                .map(rig -> rig.client.lockAll(List.of("a", "b")).acquireAsync(Duration.ZERO))
                .toList();
        rigs.forEach(rig -> rig.backend.latest("a").grant(100));
        AtomicInteger granting = new AtomicInteger();
        Random random = new Random(1);

        race(
                () -> rigs.forEach(rig -> {
                    rig.backend.latest("b").grant(200);
                    granting.incrementAndGet();
                }),
                () -> {
                    for (int at = 0; at < calls.size(); at = granting.get()) {
                        IntStream.range(0, random.nextInt(200)).forEach(spin -> Thread.onSpinWait());
                        calls.get(at).cancel(false);
                    }
                });

        calls.forEach(Races::closeIfGranted);
        rigs.forEach(Races::requireClean);
    }

    @Test
    void aCallThatRacesWithClosingIsToldOrLeavesNothing() {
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
            if (got[0] == null) {
                requireClean(rig);
            } else {
                require(rig.ticket().releases == 0, "a lock was freed under its holder");
                require(rig.client.namesInUse() == 0, "a key state outlived its client");
            }
        });
    }
}
