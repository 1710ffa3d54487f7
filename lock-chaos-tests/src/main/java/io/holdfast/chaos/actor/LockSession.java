package io.holdfast.chaos.actor;

import io.holdfast.candidates.CandidateClient;
import io.holdfast.candidates.CandidateLock;
import io.holdfast.candidates.Hold;
import io.holdfast.candidates.UnavailableException;
import io.holdfast.catalog.LocalCheck;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.Recorder;
import io.holdfast.chaos.history.Recorder.Attempt;
import io.holdfast.chaos.rig.CellLog;
import io.holdfast.chaos.rig.ProtectedResource;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An actor's calls on its lock and on the resource. Whatever the lock throws is recorded and goes no further. */
final class LockSession implements AutoCloseable {
    private final ActorSpec spec;
    private final Recorder recorder;
    private final CandidateClient client;
    private final CandidateLock lock;
    private final ProtectedResource resource;
    private final Deque<Held> holds = new ArrayDeque<>();
    private OptionalLong read = OptionalLong.empty();

    /** The outermost hold, while its lock still claims it. */
    private @Nullable Attempt watched;

    private boolean hasLocalCheck;
    private volatile boolean warnsOfLoss;

    /**
     * {@code givenUp} is set if the holder asked the servers and they did not confirm the hold. It then no longer
     * claims the lock.
     */
    private record Held(Hold hold, Attempt attempt, AtomicBoolean givenUp) {
        boolean isClaimed() {
            return !givenUp.get() && hold.believesHeld();
        }

        void confirm() {
            try {
                givenUp.set(!hold.confirmHeld());
            } catch (UnavailableException noAnswer) {
                givenUp.set(true);
            }
        }
    }

    LockSession(CandidateClient client, ActorSpec spec, Consumer<Event> history) {
        this(client, spec, new Recorder(history, spec.name()), ProtectedResource.connect(spec.resourcePort()));
    }

    private LockSession(CandidateClient client, ActorSpec spec, Recorder recorder, ProtectedResource resource) {
        this.spec = spec;
        this.recorder = recorder;
        this.client = client;
        this.lock = client.lock(spec.lock());
        this.resource = resource;
    }

    /** The same client's calls on another lock. Closing this session ends that one too. */
    LockSession on(String otherLock) {
        return new LockSession(
                client,
                new ActorSpec(spec.name(), spec.settings(), otherLock, spec.resourcePort()),
                recorder,
                resource);
    }

    StepOutcome acquire() {
        return acquire(() -> Optional.of(lock.acquire()));
    }

    StepOutcome tryAcquire(Duration wait) {
        return acquire(() -> lock.tryAcquire(wait));
    }

    void read() {
        check();
        read = holds.isEmpty()
                ? OptionalLong.empty()
                : resource.read(holds.getLast().attempt());
    }

    void write() {
        if (!holds.isEmpty() && read.isPresent()) {
            // The answer is only for the history, which must show whether the writer had been told.
            check();
            resource.write(holds.getLast().attempt(), read.getAsLong());
        }
        read = OptionalLong.empty();
    }

    void writeIfHeld() {
        if (!poll()) {
            return;
        }
        holds.getLast().confirm();
        if (check()) {
            write();
        }
    }

    boolean warnsOfLoss() {
        return warnsOfLoss;
    }

    StepOutcome release() {
        Held held = holds.poll();
        if (held == null) {
            return StepOutcome.DONE;
        }
        if (holds.isEmpty()) {
            stopWatching();
        }
        held.attempt().releasing();
        try {
            held.hold().release();
            held.attempt().released();
            return StepOutcome.DONE;
        } catch (RuntimeException e) {
            held.attempt().releaseFailed(causeOf(e));
            CellLog.report(spec.name() + " could not release", e);
            return StepOutcome.FAILED;
        }
    }

    /**
     * Whether there is a hold that its lock has not reported as lost. Any thread may call it. A lock without a local
     * check cannot be asked, so nothing is recorded for it here: its hold counts only when the holder relies on it.
     */
    synchronized boolean poll() {
        return hasLocalCheck ? check() : watched != null;
    }

    private synchronized boolean check() {
        if (watched != null && !watched.check()) {
            watched = null;
        }
        return watched != null;
    }

    synchronized void stopWatching() {
        watched = null;
    }

    @Override
    public void close() {
        try (resource) {
            client.close();
        }
    }

    private StepOutcome acquire(Callable<Optional<Hold>> call) {
        Attempt attempt = recorder.acquiring(spec.lock(), spec.lease());
        Optional<Hold> granted;
        try {
            granted = call.call();
        } catch (Exception e) {
            attempt.failed(causeOf(e));
            CellLog.report(spec.name() + " could not acquire", e);
            return StepOutcome.FAILED;
        }
        boolean again = !holds.isEmpty();
        if (granted.isEmpty()) {
            if (again) {
                attempt.selfBlocked();
            } else {
                attempt.busy();
            }
            return StepOutcome.BUSY;
        }
        Hold hold = granted.get();
        Held held = new Held(hold, attempt, new AtomicBoolean());
        holds.push(held);
        if (again) {
            attempt.reentered();
        } else {
            attempt.acquired(hold.token().orElse(0), held::isClaimed);
            warnsOfLoss = hold.onLost(() -> attempt.lost(""));
            synchronized (this) {
                watched = attempt;
                hasLocalCheck = LocalCheck.isOfferedBy(hold);
            }
        }
        return StepOutcome.DONE;
    }

    static Throwable causeOf(Exception failure) {
        return failure instanceof UnavailableException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
