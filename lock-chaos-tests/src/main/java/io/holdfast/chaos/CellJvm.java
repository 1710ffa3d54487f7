package io.holdfast.chaos;

import io.holdfast.catalog.AddedJar;
import io.holdfast.catalog.CandidateSource;
import io.holdfast.chaos.actor.CandidateFailure;
import io.holdfast.chaos.history.Event;
import io.holdfast.chaos.history.History;
import io.holdfast.chaos.rig.CellLog;
import io.holdfast.chaos.rig.ChildJvm;
import io.holdfast.chaos.scenario.Scenarios;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Plays a trial of an added lock in a JVM of its own, with its servers. Such a lock may exit, fill the heap or leave
 * threads spinning, which must not affect any other cell.
 */
final class CellJvm {
    private static final String EVENT = "holdfast-event ";
    private static final String RIG_FAILED = "holdfast-rig-failed";
    private static final List<String> OPTIONS = List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError");

    private final Consumer<Event> history;
    private final Consumer<String> log = CellLog.current();
    private final Set<ProcessHandle> workers = ConcurrentHashMap.newKeySet();
    private volatile @Nullable ChildJvm jvm;
    private volatile boolean concluded;
    private volatile boolean rigFailed;

    private CellJvm(Consumer<Event> history) {
        this.history = history;
    }

    /** As {@link io.holdfast.chaos.scenario.Scenario#play}. */
    static void play(ChaosTrial trial, Consumer<Event> history)
            throws IOException, InterruptedException, ExecutionException {
        new CellJvm(history).run(trial);
    }

    private void run(ChaosTrial trial) throws IOException, InterruptedException, ExecutionException {
        List<String> arguments = new ArrayList<>(List.of(trial.scenario().id()));
        arguments.addAll(CandidateSource.of(trial.candidate()).toArguments());
        try (ChildJvm child = ChildJvm.start(CellJvm.class, OPTIONS, arguments, this::onOutput, log)) {
            jvm = child;
            int code = awaitExit(child);
            if (rigFailed) {
                throw new IllegalStateException(child.errorTail());
            }
            if (!concluded) {
                throw new CandidateFailure("its JVM ended with exit code " + code);
            }
        } finally {
            workers.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private static int awaitExit(ChildJvm child) throws InterruptedException, ExecutionException {
        try {
            return child.exit().get();
        } catch (InterruptedException outOfTime) {
            child.killWithThreadDump();
            throw outOfTime;
        }
    }

    private void onOutput(String line) {
        if (line.equals(RIG_FAILED)) {
            rigFailed = true;
        } else if (line.startsWith(EVENT) && line.endsWith("}")) {
            Event event = History.fromLine(line.substring(EVENT.length()));
            history.accept(event);
            ChildJvm child = jvm;
            if (event.type() == Event.Type.END || event.type() == Event.Type.ABORTED) {
                concluded = true;
            } else if (event.type() == Event.Type.FAULT && child != null) {
                // A worker that the fault has paused could not notice that its parent is gone.
                workers.addAll(child.ownJvms());
            }
        } else {
            // The JVM itself reports here that it has crashed or run out of memory.
            log.accept(line);
        }
    }

    /** The arguments are the scenario's id, and then those of {@link CandidateSource#toArguments}. */
    public static void main(String[] arguments) {
        PrintStream parent = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        // Standard output carries the events, so anything that a lock prints goes to standard error.
        System.setOut(System.err);
        new Thread(() -> playHere(List.of(arguments), parent), "chaos-cell").start();
        ChildJvm.obey(line -> {});
    }

    private static void playHere(List<String> arguments, PrintStream parent) {
        AtomicReference<String> lastError = new AtomicReference<>("");
        Consumer<Event> history = event -> {
            if (event.type() == Event.Type.FAILED) {
                lastError.set("; the last error was " + event.note());
            }
            parent.println(EVENT + History.toLine(event));
        };
        try {
            CandidateSource source = CandidateSource.ofArguments(arguments.subList(1, arguments.size()));
            Scenarios.byId(arguments.get(0)).play(source.find(), history);
        } catch (CandidateFailure failure) {
            history.accept(Event.aborted(failure.getMessage() + lastError.get()));
        } catch (IOException | InterruptedException | RuntimeException | Error failure) {
            CellLog.report("The scenario could not go on", failure);
            if (AddedJar.threw(failure)) {
                history.accept(
                        Event.aborted("the lock threw " + (failure.getCause() == null ? failure : failure.getCause())));
            } else {
                parent.println(RIG_FAILED);
            }
        } finally {
            // The lock's threads and shutdown hooks are not waited for.
            Runtime.getRuntime().halt(0);
        }
    }
}
