package io.holdfast.bench.measure;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.bench.measure.ForkRequest.Outcome;
import io.holdfast.chaos.rig.CellLog;
import io.holdfast.chaos.rig.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** One fork of one candidate, which runs cell after cell. Anything that goes wrong in it ends it. */
final class ForkJvm implements AutoCloseable {
    static final String LEAST_HEAP = "-Xms512m";
    static final String MOST_HEAP = "-Xmx2g";

    /** The first touch of each page would otherwise fall into the timing, and is slow in a virtual machine. */
    static final String TOUCHED_HEAP = "-XX:+AlwaysPreTouch";

    /** Keeps the memory that a fork really uses small, since every candidate's is alive at once. */
    static final String YOUNG_HEAP = "-Xmn256m";

    /** One optimising compiler thread gets too little of a core beside dozens of callers. */
    static final String COMPILERS = "-XX:CICompilerCount=6";

    static final String FIXED_COMPILERS = "-XX:-UseDynamicNumberOfCompilerThreads";

    private static final List<String> OPTIONS = List.of(
            // These undo the testkit's low-cost defaults for a child JVM. The JVM's performance counters must be on,
            // since they hold the time spent compiling.
            "-XX:TieredStopAtLevel=4",
            "-XX:-UseSerialGC",
            "-XX:+UseG1GC",
            "-XX:+UsePerfData",
            "-XX:+PerfDisableSharedMem",
            LEAST_HEAP,
            MOST_HEAP,
            TOUCHED_HEAP,
            YOUNG_HEAP,
            COMPILERS,
            FIXED_COMPILERS,
            "-XX:+ExitOnOutOfMemoryError",
            // JMH passes its compiler hints only to forks of its own.
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=dontinline," + LockBenchmark.Caller.class.getName() + "::operate",
            // JMH's machine-wide lock would be taken and dropped for each cell, so two runs would fail each other's.
            "-Djmh.ignoreLock=true");

    private static final String ENDED = "holdfast-ended";
    private static final Duration CLEARING_LIMIT = Duration.ofSeconds(20);

    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
    private final ChildJvm child;
    private volatile CellLog log = new CellLog();
    private volatile String lastWords = "";
    private volatile boolean usable = true;

    @SuppressWarnings("FutureReturnValueIgnored") // The end arrives among the answers.
    ForkJvm() throws IOException {
        child = ChildJvm.start(ForkMain.class, OPTIONS, List.of(), this::hear, line -> log.accept(line));
        child.exit().thenRun(() -> answers.add(ENDED));
    }

    private void hear(String line) {
        if (line.startsWith(ForkMain.OUTCOME) || line.equals(ForkMain.CLEARED)) {
            answers.add(line);
        } else {
            lastWords = line;
            log.accept(line);
        }
    }

    boolean isUsable() {
        return usable && !child.exit().isDone();
    }

    /** When this returns, the fork is idle or gone. */
    Outcome run(ForkRequest request, Duration timeout) throws InterruptedException {
        Outcome outcome;
        try {
            child.send(ForkMain.JSON.writeValueAsString(request));
            outcome = awaitOutcome(timeout);
        } catch (IOException | UncheckedIOException e) {
            outcome = Outcome.failed("Its JVM was out of reach: " + e.getMessage());
        }
        if (outcome.failure() != null
                || !ForkMain.CLEARED.equals(answers.poll(CLEARING_LIMIT.toMillis(), MILLISECONDS))) {
            close();
            // A fork that Ctrl-C ended has not failed.
            ChildProcesses.stallIfStopping();
        }
        CellLog printed = log;
        log = new CellLog();
        return outcome.withLog(printed);
    }

    private Outcome awaitOutcome(Duration timeout) throws IOException, InterruptedException {
        String answer = answers.poll(timeout.toMillis(), MILLISECONDS);
        if (answer == null) {
            child.killWithThreadDump();
            return Outcome.failed("It hung, and was stopped after " + timeout.toSeconds() + " s.");
        }
        if (answer.equals(ENDED)) {
            String said =
                    lastWords.isEmpty() ? child.errorTail().lines().findFirst().orElse("") : lastWords;
            return Outcome.failed(
                    ("Its JVM ended with exit code " + child.exit().join() + ". " + said).strip());
        }
        return ForkMain.JSON.readValue(answer.substring(ForkMain.OUTCOME.length()), Outcome.class);
    }

    @Override
    public void close() {
        usable = false;
        child.close();
    }
}
