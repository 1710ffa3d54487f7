package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertLost;
import static io.holdfast.testkit.conformance.Terms.BRIEF;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.fixed;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LossCause;
import io.holdfast.testkit.Faults;
import java.util.concurrent.CompletableFuture;

/** No release, renewal or clean-up touches somebody else's lock, however late it arrives. */
interface OthersUntouched {
    @Promise
    default void holderPastItsLeaseLeavesTheSuccessorAlone(Stage stage) throws Exception {
        LockClient bob = stage.client();
        LockHandle first = stage.client().lock(NAME, fixed(BRIEF)).acquire(SOON);
        Successor second = Successor.take(stage, bob);

        assertLost(LossCause.LEASE_EXPIRED, () -> first.extend(LONG));
        assertLost(LossCause.LEASE_EXPIRED, first::close);

        second.assertUntouched();
        assertThat(stage.client().lock(NAME).tryAcquire()).isEmpty();
    }

    @Promise
    default void holderPastItsLeaseLeavesASuccessorInTheSameClientAlone(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockHandle first = alice.lock(NAME, fixed(BRIEF).withReentrant(false)).acquire(SOON);
        Successor second = Successor.take(stage, alice);

        assertLost(LossCause.LEASE_EXPIRED, () -> first.extend(LONG));
        assertLost(LossCause.LEASE_EXPIRED, first::close);

        second.assertUntouched();
        assertThat(stage.client().lock(NAME).tryAcquire()).isEmpty();
    }

    @Promise
    default void releaseByAHolderUnawareOfItsLossLeavesTheSuccessorAlone(Stage stage) throws Exception {
        LockHandle first = stage.client().lock(NAME, fixed(LONG)).acquire(SOON);
        stage.redis().delete(NAME);
        Successor second = Successor.take(stage, stage.client());

        Throwable closing = catchThrowable(first::close);

        second.assertUntouched();
        assertThat(closing).isInstanceOf(LockLostException.class);
    }

    @Promise
    default void extendByAHolderUnawareOfItsLossLeavesTheSuccessorAlone(Stage stage) throws Exception {
        LockHandle first = stage.client().lock(NAME, fixed(LONG)).acquire(SOON);
        stage.redis().delete(NAME);
        Successor second = Successor.take(stage, stage.client());

        assertLost(LossCause.REMOVED, () -> first.extend(LONG));

        second.assertUntouched();
        assertThat(first.isHeld()).isFalse();
    }

    @Promise
    default void releaseDelayedInTheNetworkLeavesTheSuccessorAlone(Stage stage) throws Exception {
        Wire wire = stage.wire();
        LockClient bob = stage.client();
        LockHandle first = stage.client(wire.topology()).lock(NAME, PORTABLE).acquire(SOON);
        Tripwire release = wire.trap(Faults::holdRequest, NAME);
        CompletableFuture<Void> closing = first.closeAsync();
        release.awaitSprung();
        stage.redis().delete(NAME);
        Successor second = Successor.take(stage, bob);

        release.open();

        until("the release has been answered", closing::isDone);
        second.assertUntouched();
    }

    @Promise
    default void cleanUpAfterAFailedRequestLeavesTheHolderAlone(Stage stage) throws Exception {
        Successor holder = Successor.take(stage, stage.client());
        Wire wire = stage.wire();
        DistributedLock lock = stage.connectedClient(wire.impatient()).lock(NAME);
        Tripwire reply = wire.trap(Faults::holdReply, NAME);
        CompletableFuture<LockHandle> waiting = lock.acquireAsync(LONG);
        reply.awaitSprung();

        waiting.cancel(true);
        reply.open();

        wire.awaitSilenceAbout(NAME, BRIEF);
        holder.assertUntouched();
    }
}
