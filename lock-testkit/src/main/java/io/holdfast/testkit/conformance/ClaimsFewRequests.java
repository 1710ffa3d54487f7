package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.Terms.NAME;
import static io.holdfast.testkit.conformance.Terms.SOON;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import java.util.Collections;

/**
 * Add this to a conformance test if the backend takes and releases a lock in one request each, and reserves tokens for
 * passing it between the threads of one client.
 */
public interface ClaimsFewRequests {
    @Promise
    default void uncontendedAcquireAndReleaseTakeOneRequestEach(Stage stage) throws Exception {
        Wire wire = stage.wire();
        DistributedLock lock = stage.connectedClient(wire.topology()).lock(NAME);
        int rounds = 40;

        for (int round = 0; round < rounds; round++) {
            lock.acquire(SOON).close();
        }

        // The spare tenth is for Redlock, whose token needs a second round when its proposal falls short.
        assertThat(wire.requestsAbout(NAME)).isBetween(2L * rounds, 2L * rounds + rounds / 10);
    }

    @Promise
    default void lockPassesBetweenThreadsWithoutRequestsAndWithRisingTokens(Stage stage) {
        Wire wire = stage.wire();
        DistributedLock lock = stage.client(wire.topology()).lock(NAME);
        Section section = new Section();

        // A run of passes ends after milliseconds, so a stalled round proves nothing and is tried again.
        until("fewer requests than acquisitions", () -> {
            long before = wire.requestsAbout(NAME);
            section.contend(stage, Collections.nCopies(4, lock), 10);
            return wire.requestsAbout(NAME) - before < 30;
        });

        section.assertOrderly();
        stage.redis().awaitFree(NAME);
    }
}
