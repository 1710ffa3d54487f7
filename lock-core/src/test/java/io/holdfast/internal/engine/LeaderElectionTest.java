package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LeaderElection;
import io.holdfast.LockClient;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LeaderElectionTest {
    @Test
    void aCandidateStandsAgainEvenIfItsFailureCouldNotBeLogged() throws Exception {
        PuppetBackend backend = new PuppetBackend();
        backend.grantsFrom = 100;
        CountDownLatch terms = new CountDownLatch(2);
        try (LockClient client = LockClient.builder(backend).build();
                LeaderElection election = LeaderElection.start(client, "outbox", leadership -> {
                    terms.countDown();
                    throw new HeapStillFull();
                })) {
            assertThat(terms.await(20, TimeUnit.SECONDS)).as("a second term").isTrue();
        }
    }

    /** Logging it runs out of memory again. */
    private static final class HeapStillFull extends OutOfMemoryError {
        private static final long serialVersionUID = 1L;

        @Override
        public String getMessage() {
            throw new HeapStillFull();
        }
    }
}
