package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Failures.assertOutage;
import static io.holdfast.testkit.conformance.Terms.PORTABLE;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.LockClient;
import io.holdfast.LockHandle;
import io.holdfast.LockUnavailableException;
import io.holdfast.LockUnavailableException.Reason;

/** What a client that requires one ack must get from a cluster's shard. */
final class ReplicaAcks {
    private ReplicaAcks() {}

    static void assertGranted(Stage stage, LockClient client, String name) throws InterruptedException {
        LockHandle held = client.lock(name, PORTABLE).acquire(SOON);
        assertThat(stage.redis().isStoredOn(stage.replicaOf(stage.masterOf(name)), name))
                .as("%s is on its master's replica", name)
                .isTrue();
        held.close();
    }

    /** A stall can turn one refusal into a plain timeout, but never into a grant. */
    static void assertRefused(Stage stage, LockClient client, String name) {
        until("a refusal for want of an ack", () -> {
            Throwable thrown = catchThrowable(client.lock(name, PORTABLE)::tryAcquire);
            assertOutage(thrown);
            return thrown instanceof LockUnavailableException refusal && refusal.reason() == Reason.NOT_ACKNOWLEDGED;
        });
        stage.redis().awaitFree(name);
    }
}
