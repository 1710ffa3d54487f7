package io.holdfast.chaos.actor;

import io.holdfast.candidates.Candidate;
import io.holdfast.chaos.actor.Wire.Order;
import io.holdfast.chaos.actor.Wire.Report;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.rig.ChildJvm;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A child JVM full of actors, for the faults that strike a whole process. Their events join the parent's history. */
public final class ChildActors implements AutoCloseable {
    private final Consumer<Event> history;
    private final Map<Long, CompletableFuture<Outcome>> unanswered = new ConcurrentHashMap<>();
    private final AtomicLong orders = new AtomicLong();
    private final ChildJvm jvm;

    /** Starts the JVM, which finds the candidate by its id. */
    public ChildActors(Candidate candidate, Consumer<Event> history) throws IOException {
        this.history = history;
        jvm = ChildJvm.start(ChildMain.class, List.of(), List.of(candidate.id()), this::receive);
    }

    public Actor add(Role role) {
        return new Remote(role);
    }

    public void pause() {
        jvm.pause();
    }

    public void resume() {
        jvm.resume();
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
            Report report = Wire.decode(line, Report.class);
            if (report.event() != null) {
                history.accept(report.event());
            } else {
                Objects.requireNonNull(unanswered.remove(report.order())).complete(report.outcome());
            }
        }
    }

    final class Remote extends Actor {
        private final Role role;

        private Remote(Role role) {
            super(role.name());
            this.role = role;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The exit only has to fail the outcome.
        CompletableFuture<Outcome> submit(Step step) {
            long id = orders.incrementAndGet();
            CompletableFuture<Outcome> outcome = new CompletableFuture<>();
            unanswered.put(id, outcome);
            jvm.exit()
                    .thenAccept(code -> outcome.completeExceptionally(
                            new IllegalStateException("The child JVM ended with " + code + ": " + jvm.errorTail())));
            jvm.send(Wire.encode(new Order(id, role, step)));
            return outcome;
        }
    }
}
