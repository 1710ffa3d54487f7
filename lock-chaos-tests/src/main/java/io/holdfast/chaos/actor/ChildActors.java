package io.holdfast.chaos.actor;

import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.CandidateSource;
import io.holdfast.chaos.actor.ChildProtocol.ChildMessage;
import io.holdfast.chaos.actor.ChildProtocol.StepRequest;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.rig.CellLog;
import io.holdfast.chaos.rig.ChildJvm;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Actors in a child JVM, for the faults that kill or pause a whole process. Their events join the parent's history. */
public final class ChildActors implements AutoCloseable {
    private final Consumer<Event> history;
    private final Map<Long, CompletableFuture<StepOutcome>> unanswered = new ConcurrentHashMap<>();
    private final AtomicLong requestIds = new AtomicLong();
    private final List<String> names = new ArrayList<>();
    private final ChildJvm jvm;
    private final boolean added;

    /** Starts the JVM, which loads the candidate anew. */
    public ChildActors(Candidate candidate, Consumer<Event> history) throws IOException {
        this.history = history;
        added = candidate.origin() == Candidate.Origin.ADDED;
        jvm = ChildJvm.start(
                ChildMain.class,
                List.of(),
                CandidateSource.of(candidate).toArguments(),
                this::receive,
                CellLog.current());
    }

    public Actor add(ActorSpec spec) {
        names.add(spec.name());
        return new Remote(spec);
    }

    public void pause() {
        names.forEach(name -> history.accept(Event.paused(name)));
        jvm.pause();
    }

    public void resume() {
        jvm.resume();
        names.forEach(name -> history.accept(Event.resumed(name)));
    }

    public void kill() {
        jvm.kill();
    }

    @Override
    public void close() {
        jvm.close();
    }

    private void receive(String line) {
        // The JVM prints its own warnings here too.
        if (line.startsWith("{")) {
            ChildMessage message = ChildProtocol.decode(line, ChildMessage.class);
            if (message.event() != null) {
                history.accept(message.event());
            } else {
                settle(Objects.requireNonNull(unanswered.remove(message.request())), message);
            }
        }
    }

    private static void settle(CompletableFuture<StepOutcome> outcome, ChildMessage message) {
        String failure = message.failure();
        if (failure == null) {
            outcome.complete(message.outcome());
        } else {
            outcome.completeExceptionally(new CandidateFailure(failure));
        }
    }

    /** No built-in lock ends its JVM, so with one of those it is the rig that has failed. */
    private RuntimeException endedWith(int code) {
        return added
                ? new CandidateFailure("its JVM ended with exit code " + code)
                : new IllegalStateException("The child JVM ended with " + code + ": " + jvm.errorTail());
    }

    final class Remote extends Actor {
        private final ActorSpec spec;

        private Remote(ActorSpec spec) {
            super(spec.name());
            this.spec = spec;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The exit only has to fail the outcome.
        CompletableFuture<StepOutcome> submit(Step step) {
            long id = requestIds.incrementAndGet();
            CompletableFuture<StepOutcome> outcome = new CompletableFuture<>();
            unanswered.put(id, outcome);
            jvm.exit().thenAccept(code -> outcome.completeExceptionally(endedWith(code)));
            jvm.send(ChildProtocol.encode(new StepRequest(id, spec, step)));
            return outcome;
        }
    }
}
