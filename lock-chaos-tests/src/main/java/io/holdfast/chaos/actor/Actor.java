package io.holdfast.chaos.actor;

import io.holdfast.chaos.actor.Step.Verb;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * One client with one thread, which runs the steps of a scenario in order. A scenario never calls a lock on its own
 * thread, so a lock that hangs cannot block the scenario.
 */
public abstract sealed class Actor permits LocalActor, LocalActor.OnOtherLock, ChildActors.Remote {
    private final String name;

    Actor(String name) {
        this.name = name;
    }

    public final String name() {
        return name;
    }

    /** Opens the client. A lock that cannot start is a {@link CandidateFailure}. */
    public final void connect() throws InterruptedException {
        start(Step.of(Verb.CONNECT)).await();
    }

    /** Starts the lock's plain blocking call. */
    public final PendingStep startAcquire() {
        return start(Step.of(Verb.ACQUIRE));
    }

    public final PendingStep startAcquire(Duration wait) {
        return start(new Step(Verb.TRY_ACQUIRE, wait.toMillis()));
    }

    public final StepOutcome tryAcquire(Duration wait) throws InterruptedException {
        return startAcquire(wait).await();
    }

    /** Reads the protected counter. Like the writes and the release, it does nothing if the actor has no hold. */
    public final void read() throws InterruptedException {
        startRead().await();
    }

    public final PendingStep startRead() {
        return start(Step.of(Verb.READ));
    }

    /** Writes what was read plus one, as a holder does that checked its lock before the fault came. */
    public final void write() throws InterruptedException {
        start(Step.of(Verb.WRITE)).await();
    }

    /** Writes only if the lock still says that it is held, by the best check that it has. */
    public final void writeIfHeld() throws InterruptedException {
        startWriteIfHeld().await();
    }

    public final PendingStep startWriteIfHeld() {
        return start(Step.of(Verb.WRITE_IF_HELD));
    }

    /** Releases the latest acquisition. */
    public final PendingStep startRelease() {
        return start(Step.of(Verb.RELEASE));
    }

    public final void release() throws InterruptedException {
        startRelease().await();
    }

    /** Reads the counter, writes it if the lock is still held, and releases. */
    public final void workAndRelease() throws InterruptedException {
        read();
        writeIfHeld();
        release();
    }

    abstract CompletableFuture<StepOutcome> submit(Step step);

    private PendingStep start(Step step) {
        return new PendingStep(name, step, submit(step));
    }
}
