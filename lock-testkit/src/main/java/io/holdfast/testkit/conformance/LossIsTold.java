package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertLost;
import static io.holdfast.testkit.conformance.Terms.BRIEF;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.MOMENT;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.STURDY;
import static io.holdfast.testkit.conformance.Terms.fixed;
import static io.holdfast.testkit.conformance.Terms.renewing;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LossCause;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A holder hears once of its loss, and cannot go on as if nothing had happened. */
interface LossIsTold {
    @Slow
    @Promise
    default void holderIsToldByItsOwnDeadlineWhenRedisFallsSilent(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient bob = stage.client();
        // With so long a timeout, no failed request can be what tells the holder.
        LockClient alice = stage.client(wire.topology().withCommandTimeout(LONG));
        LockHandle held = alice.lock(NAME, renewing(STURDY)).acquire(SOON);
        Losses losses = Losses.of(held);

        wire.route().freeze();
        bob.lock(NAME).acquire(SOON);

        assertThat(held.isHeld()).isFalse();
        losses.awaitOnly(LossCause.LEASE_EXPIRED);
        wire.route().heal();
        throughout(MOMENT, () -> assertThat(losses.told()).hasSize(1));
    }

    @Slow
    @Promise
    default void holderIsToldAtItsNextRenewalThatTheKeyIsGone(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME, renewing(STURDY));
        LockHandle held = lock.acquire(SOON);
        Losses losses = Losses.of(held);

        stage.redis().delete(NAME);

        losses.awaitOnly(LossCause.REMOVED);
        assertThat(held.isHeld()).isFalse();
        stage.redis().awaitFree(NAME);
    }

    @Promise
    default void afterALossReentryAndTheFirstCloseThrow(Stage stage) throws Exception {
        DistributedLock lock = stage.client().lock(NAME, fixed(BRIEF));
        LockHandle held = lock.acquire(SOON);
        Losses.of(held).awaitOnly(LossCause.LEASE_EXPIRED);

        assertLost(LossCause.LEASE_EXPIRED, held::ensureHeld);
        assertLost(LossCause.LEASE_EXPIRED, () -> lock.acquire(SOON));
        assertLost(LossCause.LEASE_EXPIRED, lock::tryAcquire);
        assertThatThrownBy(held::close).isInstanceOf(LockLostException.class).hasMessageContaining(NAME);

        held.close();
        assertThat(lock.acquire(SOON).token()).isGreaterThan(held.token());
    }

    @Promise
    default void everyCallbackIsToldEvenOneAddedAfterTheLoss(Stage stage) throws Exception {
        LockHandle held = stage.client().lock(NAME, fixed(BRIEF)).acquire(SOON);
        held.onLost(cause -> {
            throw new IllegalStateException("A callback that fails on purpose.");
        });

        Losses.of(held).awaitOnly(LossCause.LEASE_EXPIRED);

        Losses.of(held).awaitOnly(LossCause.LEASE_EXPIRED);
    }

    @Slow
    @Promise
    default void closedHandleIsNeverToldOfALoss(Stage stage) throws Exception {
        LockHandle held = stage.client().lock(NAME, fixed(STURDY)).acquire(SOON);
        Losses losses = Losses.of(held);

        held.close();

        throughout(STURDY.plus(MOMENT), () -> assertThat(losses.told()).isEmpty());
        assertThatIllegalStateException().isThrownBy(held::ensureHeld);
        assertThatIllegalStateException().isThrownBy(() -> held.extend(LONG));
    }

    @Slow
    @Promise
    default void callbackThatBlocksHoldsUpNoRenewalAndNoOtherCallback(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockHandle kept = alice.lock(NAME, renewing(STURDY)).acquire(SOON);
        CompletableFuture<Boolean> entered = new CompletableFuture<>();
        CompletableFuture<Boolean> unblocked = new CompletableFuture<>();
        stage.closeAfterwards(() -> unblocked.complete(true));

        alice.lock("blocking", fixed(Duration.ofMillis(500))).acquire(SOON).onLost(cause -> {
            // On an I/O thread this call would wait for itself.
            entered.complete(alice.inspect(NAME).isPresent());
            unblocked.join();
        });

        assertThat(resultOf(entered)).isTrue();
        Losses later = Losses.of(alice.lock("later", fixed(BRIEF)).acquire(SOON));
        throughout(STURDY, kept::ensureHeld);
        later.awaitOnly(LossCause.LEASE_EXPIRED);
        assertThat(stage.redis().isLocked(NAME)).isTrue();
    }
}
