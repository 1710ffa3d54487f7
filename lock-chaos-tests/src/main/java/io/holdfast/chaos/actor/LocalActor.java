package io.holdfast.chaos.actor;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateClient;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.rig.CellLog;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An actor in this JVM. While it holds the lock, a second thread keeps asking whether it still does. */
public final class LocalActor extends Actor {
    private static final long CHECK_EVERY_MILLIS = 100;

    private final Candidate candidate;
    private final ActorSpec spec;
    private final Consumer<Event> history;
    private final ExecutorService worker;
    private final ScheduledExecutorService watcher;
    private final Map<String, LockSession> otherLocks = new ConcurrentHashMap<>();
    private volatile @Nullable Thread thread;
    private volatile @Nullable LockSession session;

    @SuppressWarnings("FutureReturnValueIgnored") // The checks end with their executor.
    public LocalActor(Candidate candidate, ActorSpec spec, Consumer<Event> history) {
        super(spec.name());
        this.candidate = candidate;
        this.spec = spec;
        this.history = history;
        worker = Executors.newSingleThreadExecutor(task -> {
            Thread own = daemon(task);
            thread = own;
            return own;
        });
        watcher = Executors.newSingleThreadScheduledExecutor(this::daemon);
        watcher.scheduleWithFixedDelay(this::check, 0, CHECK_EVERY_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Whether the actor has a hold that its lock still claims. The answer of a local check is recorded. */
    public boolean check() {
        LockSession current = session;
        return current != null && current.poll();
    }

    /** As {@link #check()}, for any of this actor's locks. */
    public boolean check(String lock) {
        LockSession other = otherLocks.get(lock);
        return other == null ? lock.equals(spec.lock()) && check() : other.poll();
    }

    /** This client and thread on another lock. To keep histories short, nothing checks those holds periodically. */
    public Actor on(String otherLock) {
        return new OnOtherLock(otherLocks.computeIfAbsent(otherLock, session()::on));
    }

    /** Whether the lock of the latest hold has a signal for its loss. */
    public boolean isWarnedOfLoss() {
        return session().warnsOfLoss();
    }

    /** Interrupts the step under way. */
    public void interrupt() {
        Objects.requireNonNull(thread).interrupt();
    }

    /** Lets the thread end without releasing anything. The client stays up. */
    public void endThread() throws InterruptedException {
        session().stopWatching();
        worker.shutdown();
        Objects.requireNonNull(thread).join();
    }

    /** Closes the client on another thread, since a lock's {@code close} may hang. */
    public CompletableFuture<Void> closeAsync() {
        watcher.shutdownNow();
        worker.shutdownNow();
        LockSession current = session;
        if (current == null) {
            return CompletableFuture.completedFuture(null);
        }
        current.stopWatching();
        return CompletableFuture.runAsync(current::close, task -> daemon(task).start());
    }

    @Override
    CompletableFuture<StepOutcome> submit(Step step) {
        return CompletableFuture.supplyAsync(() -> take(step, this::session), worker);
    }

    private StepOutcome take(Step step, Supplier<LockSession> on) {
        return switch (step.verb()) {
            case CONNECT -> open();
            case ACQUIRE -> on.get().acquire();
            case TRY_ACQUIRE -> on.get().tryAcquire(Duration.ofMillis(step.waitMillis()));
            case READ -> done(on.get()::read);
            case WRITE -> done(on.get()::write);
            case WRITE_IF_HELD -> done(on.get()::writeIfHeld);
            case RELEASE -> on.get().release();
        };
    }

    private StepOutcome open() {
        CandidateClient client;
        try {
            client = candidate.connect(spec.settings());
        } catch (RuntimeException e) {
            CellLog.report(name() + " could not connect", e);
            throw new CandidateFailure(name() + " could not connect: " + LockSession.causeOf(e));
        }
        session = new LockSession(client, spec, history);
        return StepOutcome.DONE;
    }

    private LockSession session() {
        return Objects.requireNonNull(session, "Connect first.");
    }

    private Thread daemon(Runnable task) {
        Thread created = new Thread(task, "chaos-" + spec.name());
        created.setDaemon(true);
        return created;
    }

    private static StepOutcome done(Runnable step) {
        step.run();
        return StepOutcome.DONE;
    }

    final class OnOtherLock extends Actor {
        private final LockSession other;

        private OnOtherLock(LockSession other) {
            super(spec.name());
            this.other = other;
        }

        @Override
        CompletableFuture<StepOutcome> submit(Step step) {
            return CompletableFuture.supplyAsync(() -> take(step, () -> other), worker);
        }
    }
}
