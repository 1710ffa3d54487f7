package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.KindChecks.assertBusy;
import static io.holdfast.testkit.conformance.KindChecks.assertFree;
import static io.holdfast.testkit.conformance.KindChecks.awaitNothingLeft;
import static io.holdfast.testkit.conformance.KindChecks.awaitWaiters;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Terms.STURDY;
import static io.holdfast.testkit.conformance.Waits.letPass;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Add this to a conformance test if the backend gives fair locks here. Without it, the suite expects their refusal. */
public interface ClaimsFairLocks {
    @Promise
    default void fairCallsAreServedInTheOrderOfTheirArrivalAcrossClients(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockClient bob = stage.client();
        LockHandle held = Kind.FAIR.lock(alice, PORTABLE).acquire(SOON);
        List<CompletableFuture<Long>> calls = new ArrayList<>();
        // Passing inside a client would serve each one's later calls before the other's.
        for (LockClient client : List.of(bob, alice, bob, bob, alice, bob, alice)) {
            calls.add(Kind.FAIR
                    .lock(client, PORTABLE)
                    .acquireAsync(LONG)
                    .thenCompose(next -> next.closeAsync().thenApply(closed -> next.token())));
            awaitWaiters(alice, calls.size());
        }

        held.close();
        long latecomer = assertFree(Kind.FAIR.lock(alice, PORTABLE));

        List<Long> tokens = new ArrayList<>(List.of(held.token()));
        for (CompletableFuture<Long> call : calls) {
            tokens.add(resultOf(call));
        }
        tokens.add(latecomer);
        assertThat(tokens).isSorted().doesNotHaveDuplicates();
        awaitNothingLeft(stage);
    }

    @Slow
    @Promise
    default void fairWaiterKeepsItsPlaceThroughALongWaitAndWhenTheHolderVanishes(Stage stage) throws Exception {
        LockClient alice = stage.client();
        DistributedLock lock = Kind.FAIR.lock(alice, PORTABLE);
        lock.acquire(SOON);
        CompletableFuture<LockHandle> first =
                Kind.FAIR.lock(stage.client(), PORTABLE).acquireAsync(LONG);
        awaitWaiters(alice, 1);
        letPass(STURDY);
        CompletableFuture<LockHandle> second = lock.acquireAsync(LONG);
        awaitWaiters(alice, 2);

        stage.redis().delete(NAME);

        assertBusy(lock);
        LockHandle served = resultOf(first);
        assertThat(second).isNotDone();
        served.close();
        assertThat(resultOf(second).token()).isGreaterThan(served.token());
    }
}
