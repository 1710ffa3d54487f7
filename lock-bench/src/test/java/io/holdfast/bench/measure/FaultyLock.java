package io.holdfast.bench.measure;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.Settings;
import io.holdfast.testkit.Layout;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/** Candidates that a benchmark must not give a figure to. Forks find them as services. */
public abstract class FaultyLock implements Candidate, CandidateClient, CandidateLock {

    /** Lets everyone in. */
    public static final class NeverLocks extends FaultyLock {
        @Override
        public String id() {
            return "never-locks";
        }

        @Override
        public Hold acquire() {
            return () -> Hold.Release.DONE;
        }
    }

    /** Lets nobody in. */
    public static final class NeverGrants extends FaultyLock {
        @Override
        public String id() {
            return "never-grants";
        }

        @Override
        public Hold acquire() throws InterruptedException {
            new CountDownLatch(1).await();
            throw new AssertionError();
        }
    }

    /** Ends its JVM when it is asked for the contended name, and otherwise lets everyone in. */
    public static final class CrashesWhenHot extends FaultyLock {
        @Override
        public String id() {
            return "crashes-when-hot";
        }

        @Override
        public CandidateLock lock(String name) {
            if (name.equals("bench:hot")) {
                Runtime.getRuntime().halt(3);
            }
            return this;
        }

        @Override
        public Hold acquire() {
            return () -> Hold.Release.DONE;
        }
    }

    @Override
    public String guarantee() {
        return "None.";
    }

    @Override
    public boolean supports(Layout layout) {
        return layout == Layout.SINGLE;
    }

    @Override
    public CandidateClient connect(Settings settings) {
        return this;
    }

    @Override
    public CandidateLock lock(String name) {
        return this;
    }

    @Override
    public Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
        return Optional.of(acquire());
    }

    @Override
    public void close() {}
}
