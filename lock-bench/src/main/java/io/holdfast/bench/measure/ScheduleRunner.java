package io.holdfast.bench.measure;

import io.holdfast.bench.measure.Schedule.Rehearsal;
import io.holdfast.bench.results.BenchRow;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the steps of a {@link Schedule}. A cell that fails, crashes or hangs becomes a row that says so, and its
 * candidate goes on in a new JVM, warmed like the first.
 */
public final class ScheduleRunner implements AutoCloseable {
    private final Function<ForkRequest, Duration> timeout;
    private final Map<String, ForkJvm> jvms = new ConcurrentHashMap<>();
    private final Map<String, List<ForkRequest>> rehearsals = new HashMap<>();
    private final ForkResults forkResults;
    private final ForkRequest.@Nullable Place place;
    private boolean closed;

    public ScheduleRunner(ForkResults forkResults) {
        this(forkResults, ForkRequest::timeout);
    }

    ScheduleRunner(ForkResults forkResults, Function<ForkRequest, Duration> timeout) {
        this(forkResults, timeout, null);
    }

    ScheduleRunner(
            ForkResults forkResults, Function<ForkRequest, Duration> timeout, ForkRequest.@Nullable Place place) {
        this.place = place;
        this.forkResults = forkResults;
        this.timeout = timeout;
    }

    public void rehearse(Rehearsal rehearsal) throws IOException, InterruptedException {
        Duration share = rehearsal.limit().dividedBy(rehearsal.cells().size());
        List<ForkRequest> requests = new ArrayList<>();
        if (!share.isZero()) {
            rehearsal.cells().forEach(cell -> requests.add(ForkRequest.toRehearse(cell, share)));
        }
        rehearsals.put(rehearsal.jvm(), requests);
        replaceJvm(rehearsal.jvm());
    }

    /** Measures one more fork, unless an earlier one failed. Returns the cell's row with all its forks so far. */
    public BenchRow measure(Job job) throws IOException, InterruptedException {
        if (forkResults.needs(job, job.effort().forks() - 1)) {
            ForkJvm jvm = jvms.get(job.jvm());
            if (jvm == null || !jvm.isUsable()) {
                jvm = replaceJvm(job.jvm());
            }
            ForkRequest request = ForkRequest.toMeasure(job.cell(), job.effort(), forkResults.count(job));
            forkResults.add(job, run(jvm, request));
        }
        return forkResults.rowOf(job).orElseThrow();
    }

    /** Ends a JVM that has no cell left, and with it any store that it started, which would still use the CPU. */
    public void retire(String name) {
        ForkJvm jvm = jvms.remove(name);
        if (jvm != null) {
            jvm.close();
        }
    }

    private ForkRequest.Outcome run(ForkJvm jvm, ForkRequest request) throws InterruptedException {
        if (place == null) {
            return jvm.run(request, timeout.apply(request));
        }
        return jvm.run(request.at(place), timeout.apply(request)).withMessages(place.redis()::withoutPassword);
    }

    /** Null once this is closed, which Ctrl-C may do at any moment. */
    private synchronized @Nullable ForkJvm startJvm(String name) throws IOException {
        if (closed) {
            return null;
        }
        ForkJvm jvm = new ForkJvm();
        ForkJvm former = jvms.put(name, jvm);
        if (former != null) {
            former.close();
        }
        return jvm;
    }

    private ForkJvm replaceJvm(String name) throws IOException, InterruptedException {
        ForkJvm jvm = startJvm(name);
        if (jvm == null) {
            ChildProcesses.stallIfStopping();
            throw new IllegalStateException("The session is closed.");
        }
        List<ForkRequest> requests = Objects.requireNonNullElseGet(rehearsals.get(name), ArrayList::new);
        for (ForkRequest request : requests) {
            run(jvm, request);
            if (!jvm.isUsable()) {
                // The cell is left out of the warm-up. Its failure is recorded when it is measured.
                requests.remove(request);
                return replaceJvm(name);
            }
        }
        return jvm;
    }

    @Override
    public synchronized void close() {
        closed = true;
        jvms.values().forEach(ForkJvm::close);
    }
}
