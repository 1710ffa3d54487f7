package io.holdfast.chaos.actor;

import io.holdfast.chaos.rig.CellLog;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A step that an actor has been told to take. */
public final class PendingStep {
    /** A step counts as hung this long after its own wait has ended. That is far longer than any lock retries. */
    private static final Duration HUNG = Duration.ofSeconds(90);

    private final String actor;
    private final Step step;
    private final CompletableFuture<StepOutcome> outcome;

    PendingStep(String actor, Step step, CompletableFuture<StepOutcome> outcome) {
        this.actor = actor;
        this.step = step;
        this.outcome = outcome;
    }

    /** Waits for the outcome. A call that hangs is a {@link CandidateFailure}. */
    public StepOutcome await() throws InterruptedException {
        if (!endsWithin(HUNG.plusMillis(step.waitMillis()))) {
            CellLog.current().accept(CellLog.threadDump());
            throw new CandidateFailure(this + " hung for " + HUNG.toSeconds() + " s");
        }
        return outcome.join();
    }

    public boolean endsWithin(Duration time) throws InterruptedException {
        try {
            outcome.get(time.toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof CandidateFailure failure) {
                throw failure;
            }
            throw new IllegalStateException(this + " could not be carried out.", e.getCause());
        }
    }

    @Override
    public String toString() {
        return actor + "'s " + step.verb().name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
