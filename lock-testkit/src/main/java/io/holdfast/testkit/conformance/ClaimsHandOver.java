package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.KindChecks.awaitWaiters;
import static io.holdfast.testkit.conformance.Terms.LONG;
import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Add this to a conformance test if the backend queues waiters in Redis, and a release gives the lock to the next. */
public interface ClaimsHandOver {
    @Promise
    default void releaseGivesTheLockToAWaiterThatSendsNothing(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockHandle held = alice.lock(NAME).acquire(SOON);
        String holder = stage.redis().holdingClient(NAME);
        Wire wire = stage.wire();
        CompletableFuture<LockHandle> waiting = stage.waiterOn(wire, NAME);
        awaitWaiters(alice, 1);

        wire.freezeAndSettle();
        held.close();

        assertThat(stage.redis().holdingClient(NAME)).isNotEqualTo(holder);
        assertThat(stage.redis().ttl(NAME))
                .as("how long a waiter that may be dead keeps the lock")
                .isPositive()
                .isLessThanOrEqualTo(Duration.ofSeconds(3));
        wire.route().heal();
        assertThat(resultOf(waiting).token()).isGreaterThan(held.token());
    }

    @Promise
    default void clientsAreServedInTheOrderOfTheirArrival(Stage stage) throws Exception {
        LockClient alice = stage.client();
        LockHandle held = alice.lock(NAME).acquire(SOON);
        List<CompletableFuture<Long>> tokens = new ArrayList<>();
        for (int place = 1; place <= 3; place++) {
            tokens.add(stage.client()
                    .lock(NAME)
                    .acquireAsync(LONG)
                    .thenCompose(next -> next.closeAsync().thenApply(closed -> next.token())));
            awaitWaiters(alice, place);
        }

        held.close();

        assertThat(List.of(held.token(), resultOf(tokens.get(0)), resultOf(tokens.get(1)), resultOf(tokens.get(2))))
                .isSorted()
                .doesNotHaveDuplicates();
    }
}
