package io.holdfast.chaos.actor;

import io.holdfast.candidates.Candidate;
import io.holdfast.candidates.CandidateSource;
import io.holdfast.chaos.actor.Wire.Order;
import io.holdfast.chaos.actor.Wire.Report;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.rig.ChildJvm;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The other end of {@link ChildActors}. */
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
        // Whatever a lock prints must not get among the reports.
        System.setOut(System.err);
        ChildJvm.obey(
                new ChildMain(CandidateSource.ofArguments(List.of(arguments)).find(), parent)::carryOut);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the parent, and a failure halts this JVM.
    private void carryOut(String line) {
        Order order = Wire.decode(line, Order.class);
        actors.computeIfAbsent(order.role().name(), name -> new LocalActor(candidate, order.role(), this::report))
                .submit(order.step())
                .whenComplete((outcome, failure) -> {
                    if (failure != null && failure.getCause() instanceof CandidateFailure ofLock) {
                        parent.println(Wire.encode(new Report(null, order.id(), Outcome.FAILED, ofLock.getMessage())));
                        return;
                    }
                    if (failure != null) {
                        failure.printStackTrace();
                        Runtime.getRuntime().halt(1);
                    }
                    parent.println(Wire.encode(new Report(null, order.id(), outcome, null)));
                });
    }

    private void report(Event event) {
        parent.println(Wire.encode(new Report(event, 0, Outcome.DONE, null)));
    }
}
