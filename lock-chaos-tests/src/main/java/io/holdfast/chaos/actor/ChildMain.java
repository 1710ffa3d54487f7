package io.holdfast.chaos.actor;

import io.holdfast.candidates.Candidate;
import io.holdfast.catalog.CandidateSource;
import io.holdfast.chaos.actor.ChildProtocol.ChildMessage;
import io.holdfast.chaos.actor.ChildProtocol.StepRequest;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.rig.ChildJvm;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The main class of the child JVM that {@link ChildActors} starts. */
final class ChildMain {
    private final Candidate candidate;
    private final PrintStream parent;
    private final Map<String, LocalActor> actors = new HashMap<>();

    private ChildMain(Candidate candidate, PrintStream parent) {
        this.candidate = candidate;
        this.parent = parent;
    }

    public static void main(String[] arguments) throws InterruptedException {
        PrintStream parent = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        // Standard output carries the messages, so anything that a lock prints goes to standard error.
        System.setOut(System.err);
        ChildJvm.obey(
                new ChildMain(CandidateSource.ofArguments(List.of(arguments)).find(), parent)::execute);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the parent, and a failure halts this JVM.
    private void execute(String line) {
        StepRequest request = ChildProtocol.decode(line, StepRequest.class);
        actors.computeIfAbsent(request.spec().name(), name -> new LocalActor(candidate, request.spec(), this::report))
                .submit(request.step())
                .whenComplete((outcome, failure) -> {
                    if (failure != null && failure.getCause() instanceof CandidateFailure ofLock) {
                        parent.println(ChildProtocol.encode(
                                new ChildMessage(null, request.id(), StepOutcome.FAILED, ofLock.getMessage())));
                        return;
                    }
                    if (failure != null) {
                        failure.printStackTrace();
                        Runtime.getRuntime().halt(1);
                    }
                    parent.println(ChildProtocol.encode(new ChildMessage(null, request.id(), outcome, null)));
                });
    }

    private void report(Event event) {
        parent.println(ChildProtocol.encode(new ChildMessage(event, 0, StepOutcome.DONE, null)));
    }
}
