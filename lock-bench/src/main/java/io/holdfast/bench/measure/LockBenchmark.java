package io.holdfast.bench.measure;

import io.holdfast.bench.results.Variation;
import io.holdfast.catalog.Candidates;
import io.holdfast.testkit.Layout;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.SingleWriterRecorder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.infra.ThreadParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * One method for each {@link Workload} whose threads set their own pace. Under plain JMH each trial starts its own servers; a {@link JmhDriver} lends it
 * a trial that it has started itself.
 */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(
        value = 1,
        jvmArgsPrepend = {
            ForkJvm.LEAST_HEAP,
            ForkJvm.MOST_HEAP,
            ForkJvm.TOUCHED_HEAP,
            ForkJvm.YOUNG_HEAP,
            ForkJvm.COMPILERS,
            ForkJvm.FIXED_COMPILERS
        })
@Warmup(iterations = 8, time = 5)
// Long, because JMH adds up the threads' own rates, which over a short time overrates a lock that starves some.
@Measurement(iterations = 5, time = 5)
public class LockBenchmark {

    @Benchmark
    @Threads(1)
    public void alone(Caller caller) throws InterruptedException {
        caller.operate();
    }

    @Benchmark
    @Threads(32)
    public void manyNames(Caller caller) throws InterruptedException {
        caller.operate();
    }

    @Benchmark
    @Threads(8)
    public void hotClients(Caller caller) throws InterruptedException {
        caller.operate();
    }

    @Benchmark
    @Threads(32)
    public void hotThreads(Caller caller) throws InterruptedException {
        caller.operate();
    }

    @Benchmark
    @Threads(32)
    public void freshNames(Caller caller) throws InterruptedException {
        caller.operate();
    }

    @Benchmark
    @Threads(1)
    public void reentry(Caller caller) throws InterruptedException {
        caller.operate();
    }

    @Benchmark
    @Threads(32)
    public void readMostly(Caller caller) throws InterruptedException {
        caller.operate();
    }

    @Benchmark
    @Threads(32)
    public void hierarchy(Caller caller) throws InterruptedException {
        caller.operate();
    }

    @Benchmark
    @Threads(32)
    public void oneLock(Caller caller) throws InterruptedException {
        caller.operate();
    }

    /** The servers and clients that all threads share. */
    @State(Scope.Benchmark)
    @SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
    public static class Shared {
        @Param({"jedis", "lettuce", "redisson-adapter", "redisson"})
        public String candidate;

        @Param({"single", "master-replica", "five-master", "cluster"})
        public String topology;

        @Param("0")
        public long rttMicros;

        // The next five are those of a Variation, where a zero changes nothing.
        @Param("0")
        public int clients;

        @Param("0")
        public long workMicros;

        @Param("0")
        public int held;

        @Param("0")
        public int awaited;

        @Param("0")
        public int frozen;

        /** Arrivals per second, joined by plus signs, since JMH would make a trial of each in a list. */
        @Param("")
        public String rates;

        private Trial trial;
        private boolean lent;

        @Setup(Level.Trial)
        public void start(BenchmarkParams params) throws InterruptedException, ExecutionException {
            Trial conducted = JmhDriver.currentTrial();
            if (conducted != null) {
                trial = conducted;
                lent = true;
                return;
            }
            Cell cell = new Cell(
                    Candidates.byId(candidate),
                    Layout.byId(topology),
                    Workload.ofBenchmark(params.getBenchmark()),
                    Duration.ofNanos(rttMicros * 1000),
                    new Variation(0, clients, workMicros, held, awaited, frozen));
            trial = Trial.start(cell, params.getThreads(), null);
        }

        @Setup(Level.Iteration)
        public void beginIteration(IterationParams params) {
            if (!lent && params.getType() == IterationType.MEASUREMENT) {
                trial.beginTiming();
            }
        }

        @TearDown(Level.Trial)
        public void finish(BenchmarkParams params) throws IOException, InterruptedException, ExecutionException {
            if (lent) {
                return;
            }
            IterationParams timed = params.getMeasurement();
            Duration length = Duration.ofNanos(timed.getTime().convertTo(TimeUnit.NANOSECONDS) * timed.getCount());
            List<Integer> perSecond = rates.isEmpty()
                    ? List.of()
                    : Arrays.stream(rates.split("\\+")).map(Integer::valueOf).toList();
            try (Trial ending = trial) {
                ending.endTiming();
                ForkMetrics notes = ending.finish(perSecond, length);
                System.out.printf(
                        "%nAcquire, in microseconds: %s%nCommands per operation: %s%n%s%n",
                        ForkMetrics.latency(List.of(notes)),
                        ForkMetrics.commandsPerOperation(List.of(notes)),
                        notes.cost());
                if (!perSecond.isEmpty()) {
                    System.out.println("At fixed rates: " + ForkMetrics.arrivals(List.of(notes)));
                }
                if (notes.counts() != null) {
                    System.out.println("Of the whole product: " + notes.counts());
                }
            }
        }
    }

    /** One thread's operation and acquire times. */
    @State(Scope.Thread)
    @SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
    public static class Caller {
        private Trial trial;
        private Operation operation;
        private SingleWriterRecorder latencies;

        @Setup(Level.Trial)
        public void join(Shared shared, ThreadParams thread) {
            trial = shared.trial;
            operation = trial.load().operationOf(thread.getThreadIndex());
            latencies = trial.newLatencies();
        }

        @Setup(Level.Iteration)
        public void begin() throws InterruptedException {
            operation.begin();
        }

        @TearDown(Level.Iteration)
        public void end() {
            operation.end();
        }

        /** Never inlined, or the JIT would compile the whole lock again into each of JMH's loops. */
        @CompilerControl(CompilerControl.Mode.DONT_INLINE)
        void operate() throws InterruptedException {
            latencies.recordValue(operation.run());
            trial.countOperation();
        }
    }
}
