package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertOutage;
import static io.holdfast.testkit.conformance.Terms.BRIEF;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Waits.failureOf;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockTimeoutException;
import io.holdfast.LockUnavailableException;
import io.holdfast.testkit.Faults;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * However an acquisition or release is cut short, the caller holds the lock and knows it, or the lock is removed. The
 * leases outlast every wait here, so only a hand-over that was never confirmed can end by itself.
 */
interface NoOrphans {
    @Promise
    default void interruptWhileTheGrantIsOnItsWayLeavesNoOrphan(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.topology());

        wire.atEachRequest(Faults::holdReply, (name, reply) -> {
            Worker<Optional<LockHandle>> caller = stage.inThread(() -> acquireUnlessInterrupted(alice, name));
            reply.awaitSprungOr(caller::isDone);
            caller.interrupt();
            reply.open();

            caller.result().ifPresent(LockHandle::close);
            wire.awaitSilenceAbout(name, MOMENT);
            stage.redis().awaitFree(name);
        });
    }

    @Promise
    default void interruptsAtAnyMomentLeaveNoOrphan(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.topology());
        wire.route().delay(Duration.ofMillis(1));
        Random moments = new Random(1);
        List<String> names =
                IntStream.range(0, 40).mapToObj(round -> "round-" + round).toList();

        for (String name : names) {
            Worker<Optional<LockHandle>> caller = stage.inThread(() -> acquireUnlessInterrupted(alice, name));
            LockSupport.parkNanos(moments.nextInt(5_000_000));
            caller.interrupt();
            caller.result().ifPresent(LockHandle::close);
        }

        wire.awaitSilenceAbout("round-", MOMENT);
        names.forEach(stage.redis()::awaitFree);
    }

    @Promise
    default void cancellingWhileTheGrantIsOnItsWayLeavesNoOrphan(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.topology());

        wire.atEachRequest(Faults::holdReply, (name, reply) -> {
            CompletableFuture<LockHandle> request = alice.lock(name, PORTABLE).acquireAsync(SOON);
            reply.awaitSprungOr(request::isDone);
            boolean cancelled = request.cancel(true);
            reply.open();

            if (!cancelled) {
                resultOf(request).close();
            }
            wire.awaitSilenceAbout(name, MOMENT);
            stage.redis().awaitFree(name);
        });
    }

    @Slow
    @Promise
    default void grantWhoseReplyNeverComesIsHeldOnceOrRemoved(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.impatient());

        wire.atEachRequest(Faults::holdReply, (name, reply) -> {
            Optional<LockHandle> held = tryUnlessUnavailable(alice, name);
            reply.open();

            held.ifPresent(LockHandle::close);
            stage.redis().awaitFree(name);
        });
    }

    @Slow
    @Promise
    default void requestThatArrivesAfterItsCallerGaveUpLeavesNoOrphan(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.impatient());

        wire.atEachRequest(Faults::holdRequest, (name, request) -> {
            Optional<LockHandle> held = tryUnlessUnavailable(alice, name);
            // Lets the clean-up overtake the request, if it takes another connection.
            letPass(MOMENT);
            request.open();
            held.ifPresent(LockHandle::close);

            wire.awaitSilenceAbout(name, MOMENT);
            stage.redis().awaitFree(name);
        });
    }

    @Promise
    default void clientIsNeverBlockedByItsOwnGrantAfterAReconnect(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient alice = stage.connectedClient(wire.topology());

        wire.atEachRequest(Faults::swallowReplyAndClose, (name, reply) -> {
            LockHandle held = alice.lock(name, PORTABLE).acquire(SOON);
            reply.open();

            assertThat(stage.redis().isLocked(name)).isTrue();
            held.close();
            stage.redis().awaitFree(name);
        });
    }

    @Promise
    default void releaseThatIsLostOnTheWayIsRepeated(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockHandle held = stage.client(wire.impatient()).lock(NAME, PORTABLE).acquire(SOON);
        Tripwire release = wire.trap(Faults::dropRequest, NAME);

        held.close();

        release.awaitSprung();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void releaseWhoseReplyIsLostIsNotMistakenForALoss(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockHandle held = stage.client(wire.topology()).lock(NAME, PORTABLE).acquire(SOON);
        Tripwire reply = wire.trap(Faults::swallowReplyAndClose, NAME);

        assertThatCode(held::close).doesNotThrowAnyException();

        reply.awaitSprung();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void releaseDuringAnOutageReturnsAndTakesEffectAfterwards(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockHandle held = stage.client(wire.impatient()).lock(NAME, PORTABLE).acquire(SOON);
        wire.route().cut();

        held.close();

        assertThat(held.isHeld()).isFalse();
        assertThat(stage.redis().isLocked(NAME)).isTrue();
        wire.route().heal();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void cancellingAReleaseDoesNotStopIt(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockHandle held = stage.client(wire.impatient()).lock(NAME, PORTABLE).acquire(SOON);
        wire.route().cut();

        held.closeAsync().cancel(true);

        wire.route().heal();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void waiterThatGaveUpIsNotGivenTheLockLater(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockHandle held = alice.lock(NAME).acquire(SOON);
        Wire wire = stage.wire();
        DistributedLock lock = stage.client(wire.topology()).lock(NAME, PORTABLE);

        assertThat(lock.tryAcquire(MOMENT)).isEmpty();
        assertThat(failureOf(lock.acquireAsync(MOMENT))).isInstanceOf(LockTimeoutException.class);
        assertThat(failureOf(lock.acquireAsync(LONG).orTimeout(MOMENT.toMillis(), TimeUnit.MILLISECONDS)))
                .isInstanceOf(TimeoutException.class);
        held.close();

        wire.awaitSilenceAbout(NAME, BRIEF);
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void waiterCancelledJustAsTheLockIsReleasedLeavesNoOrphan(Stage stage) throws Exception {
        LockHandle held = stage.client().lock(NAME).acquire(SOON);
        Wire wire = stage.wire();
        CompletableFuture<LockHandle> waiting = stage.waiterOn(wire, NAME);
        wire.freezeAndSettle();

        held.close();
        assertThat(waiting.cancel(true)).isTrue();
        wire.route().heal();

        wire.awaitSilenceAbout(NAME, BRIEF);
        stage.redis().awaitFree(NAME);
    }

    private static Optional<LockHandle> acquireUnlessInterrupted(LockClient client, String name) {
        try {
            return Optional.of(client.lock(name, PORTABLE).acquire(SOON));
        } catch (InterruptedException asked) {
            return Optional.empty();
        }
    }

    private static Optional<LockHandle> tryUnlessUnavailable(LockClient client, String name) {
        try {
            Optional<LockHandle> held = client.lock(name, PORTABLE).tryAcquire();
            assertThat(held).as("a lock that nobody else wants").isPresent();
            return held;
        } catch (LockUnavailableException unanswered) {
            assertOutage(unanswered);
            return Optional.empty();
        }
    }
}
