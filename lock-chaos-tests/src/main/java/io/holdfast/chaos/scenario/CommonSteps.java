package io.holdfast.chaos.scenario;

import static io.holdfast.chaos.scenario.ScenarioTimes.ATTEMPT;
import static io.holdfast.chaos.scenario.ScenarioTimes.LONG_TIMEOUT;
import static io.holdfast.chaos.scenario.ScenarioTimes.SLACK;

import io.holdfast.chaos.actor.Actor;
import io.holdfast.chaos.actor.CandidateFailure;
import io.holdfast.chaos.actor.LocalActor;
import io.holdfast.chaos.actor.StepOutcome;
import io.holdfast.testkit.Trap;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/** The sequences of steps that scenarios share. None of them knows which lock it is driving. */
final class CommonSteps {
    private static final long RETRY_PAUSE_MILLIS = 50;

    /** How long a rival goes on after its first refusal, so that a lock which only hesitates does not pass. */
    private static final Duration KEEP_TRYING = Duration.ofSeconds(2);

    private CommonSteps() {}

    /** Matches any request about the lock. */
    static boolean concernsLock(String request) {
        return request.contains(ScenarioFixture.LOCK);
    }

    /** Matches a request that can change the lock, and so not the GET that some locks send first. */
    static boolean changesLock(String request) {
        return concernsLock(request) && !request.startsWith("GET ");
    }

    /** Acquires a lock that is free and on healthy servers. */
    static void take(Actor actor) throws InterruptedException {
        if (!retryAcquire(actor, LONG_TIMEOUT, Duration.ofSeconds(5))) {
            throw new CandidateFailure(actor.name() + " could not take the free lock before any fault");
        }
    }

    /** Takes the lock and reads the counter, so that the fault finds the holder in the middle of its work. */
    static void startWork(Actor actor) throws InterruptedException {
        take(actor);
        actor.read();
    }

    /** As {@link #startWork(Actor)}, where the fault will stop the holder: a rival asks once while it still runs. */
    static void startWork(Actor holder, Actor rival) throws InterruptedException {
        take(holder);
        tryOnce(rival);
        holder.read();
    }

    /** For a fault that leaves nobody holding: once the lock serves again, it must still keep a second caller out. */
    static void expectExclusion(Actor holder, Actor rival) throws InterruptedException {
        if (holder.tryAcquire(ATTEMPT) == StepOutcome.DONE) {
            holder.read();
            tryOnce(rival);
            holder.writeIfHeld();
            holder.release();
        }
    }

    /** Makes attempts until one is granted, or refused after this time. */
    static boolean retryAcquire(Actor actor, Duration time) throws InterruptedException {
        return retryAcquire(actor, time, ATTEMPT);
    }

    static boolean retryAcquire(Actor actor, Duration time, Duration eachWait) throws InterruptedException {
        return repeat(actor, time, eachWait, outcome -> outcome == StepOutcome.DONE) == StepOutcome.DONE;
    }

    /** As {@link #retryAcquire}, and does the work if granted. Returns whether it was. */
    static boolean retryAndWork(Actor actor, Duration time) throws InterruptedException {
        boolean granted = retryAcquire(actor, time);
        actor.workAndRelease();
        return granted;
    }

    /**
     * Retries after errors until the lock is granted or refused, and does the work if it is granted. Returns whether it
     * was.
     */
    static boolean tryAndWork(Actor actor) throws InterruptedException {
        return tryAndWork(actor, ATTEMPT);
    }

    static boolean tryAndWork(Actor actor, Duration eachWait) throws InterruptedException {
        StepOutcome answer = repeat(actor, LONG_TIMEOUT, eachWait, outcome -> outcome != StepOutcome.FAILED);
        if (answer == StepOutcome.FAILED) {
            throw new CandidateFailure(actor.name() + " got nothing but errors for " + LONG_TIMEOUT.toSeconds() + " s");
        }
        actor.workAndRelease();
        return answer == StepOutcome.DONE;
    }

    /**
     * After a fault that may have cost the servers a lock: the holder must keep it against a rival, and the rival must
     * get it within this time of the release.
     */
    static void expectKept(
            ScenarioFixture fixture, LocalActor holder, Actor rival, Duration lease, Duration followWithin)
            throws InterruptedException {
        if (tryAndWork(rival) || retryAndWork(rival, KEEP_TRYING)) {
            writeAndAwaitLoss(holder, lease);
        } else {
            holder.write();
            holder.release();
        }
        fixture.mustServe(followWithin, "the holder's release");
        expectFree(fixture, rival, lease, "the holder's release");
    }

    /** The lock must come free within this time and the slack, or it is stuck. */
    static void expectFree(ScenarioFixture fixture, Actor actor, Duration within, String occasion)
            throws InterruptedException {
        fixture.mustFree(within.plus(SLACK), occasion);
        retryAndWork(actor, within.plus(SLACK));
    }

    /** An attempt that its caller gave up must not keep the lock: not for its lease, and least of all for ever. */
    static void expectNoOrphan(ScenarioFixture fixture, Actor actor, Duration lease, String occasion)
            throws InterruptedException {
        fixture.mustServe(SLACK, occasion);
        expectFree(fixture, actor, lease, occasion);
    }

    /** The lock has been released, and must be granted at once. */
    static void expectServed(ScenarioFixture fixture, Actor actor, String occasion) throws InterruptedException {
        fixture.mustServe(SLACK, occasion);
        retryAndWork(actor, SLACK);
    }

    /**
     * Ends the work of a holder whose lock the servers may have lost. It writes without checking, since no lock can
     * report such a loss in time. If its lock has a loss callback, it then keeps the hold until the next renewal, so
     * that the history shows when it was told.
     */
    static void writeAndAwaitLoss(LocalActor holder, Duration lease) throws InterruptedException {
        holder.write();
        long start = System.nanoTime();
        while (holder.isWarnedOfLoss()
                && holder.check()
                && !hasPassed(lease.dividedBy(3).plusSeconds(1), start)) {
            Thread.sleep(RETRY_PAUSE_MILLIS);
        }
        holder.release();
    }

    static void awaitSprung(Trap trap) throws InterruptedException {
        try {
            trap.sprung().get(LONG_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            throw new FaultMissed("no request through the rig's proxy had the lock's name in it");
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void tryOnce(Actor actor) throws InterruptedException {
        actor.tryAcquire(Duration.ZERO);
        actor.workAndRelease();
    }

    private static StepOutcome repeat(Actor actor, Duration time, Duration eachWait, Predicate<StepOutcome> enough)
            throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            // Only a refusal that is recorded after a deadline shows that it was missed, so look at the clock first.
            boolean last = hasPassed(time, start);
            StepOutcome outcome = actor.tryAcquire(eachWait);
            if (last || enough.test(outcome) || hasPassed(time.plus(SLACK), start)) {
                return outcome;
            }
            Thread.sleep(RETRY_PAUSE_MILLIS);
        }
    }

    private static boolean hasPassed(Duration time, long since) {
        return System.nanoTime() - since > time.toNanos();
    }
}
