package io.holdfast.chaos;

import static org.awaitility.Awaitility.await;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.chaos.actor.Probe;
import io.holdfast.chaos.history.Event;
import io.holdfast.testkit.Layout;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class ProbeTest {
    /** A release may wait for replicas. If that silenced the probe, the outage meanwhile would go unseen. */
    @Test
    void itGoesOnAskingWhileItsReleasesHang() throws InterruptedException {
        List<Event> history = new CopyOnWriteArrayList<>();
        Probe probe = new Probe(name -> true, history::add);
        try {
            probe.start(new HangsInRelease(), Settings.at(Layout.SINGLE, List.of("127.0.0.1:1")));

            await().until(() -> history.stream().filter(Event::held).count() >= 4);
        } finally {
            probe.closeAsync().join();
        }
    }

    private static final class HangsInRelease implements Candidate, CandidateClient {
        private final Semaphore closed = new Semaphore(0);

        @Override
        public String id() {
            return "hangs";
        }

        @Override
        public String guarantee() {
            return "None.";
        }

        @Override
        public boolean isReentrant() {
            return false;
        }

        @Override
        public CandidateClient connect(Settings settings) {
            return this;
        }

        @Override
        public CandidateLock lock(String name) {
            return wait -> Optional.of(() -> {
                closed.acquireUninterruptibly();
                return Hold.Release.DONE;
            });
        }

        @Override
        public void close() {
            closed.release(Short.MAX_VALUE);
        }
    }
}
