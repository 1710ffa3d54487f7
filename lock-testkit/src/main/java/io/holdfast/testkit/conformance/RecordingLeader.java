package io.holdfast.testkit.conformance;

import static io.holdfast.testkit.conformance.TestValues.SOON;
import static io.holdfast.testkit.conformance.Waits.resultOf;
import static io.holdfast.testkit.conformance.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LeaderTask;
import io.holdfast.LockHandle;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A leader's task that runs until it is interrupted, and then goes on until the test lets it end. */
final class RecordingLeader implements LeaderTask {
    private final BlockingQueue<LockHandle> terms = new LinkedBlockingQueue<>();
    private final CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    private final CountDownLatch mayEnd = new CountDownLatch(1);

    /** One that ends as soon as it is interrupted. */
    static RecordingLeader prompt() {
        RecordingLeader task = new RecordingLeader();
        task.letEnd();
        return task;
    }

    @Override
    public void lead(LockHandle leadership) throws InterruptedException {
        terms.add(leadership);
        try {
            new CountDownLatch(1).await();
        } finally {
            interrupted.complete(true);
            assertThat(mayEnd.await(SOON.toSeconds(), TimeUnit.SECONDS)).isTrue();
        }
    }

    LockHandle awaitTerm() {
        until("a term begins", () -> !terms.isEmpty());
        return terms.remove();
    }

    void awaitInterrupt() throws InterruptedException {
        resultOf(interrupted);
    }

    void letEnd() {
        mayEnd.countDown();
    }
}
