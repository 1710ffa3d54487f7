package io.holdfast.bench.report;

import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.SoakResults;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Writes {@code report.md} from stored results alone. */
public final class MarkdownReport {
    private final List<String> blocks = new ArrayList<>();

    private MarkdownReport() {}

    public static String render(Results results, Optional<SoakResults> soak) {
        MarkdownReport report = new MarkdownReport();
        report.add("# Holdfast and its rivals");
        if (results.benchmarks() != null) {
            report.speed(results.benchmarks());
        }
        if (results.chaos() != null) {
            report.faults(results.chaos());
        }
        soak.ifPresent(report::soak);
        if (results.benchmarks() != null) {
            report.method(results.benchmarks());
        }
        return String.join("\n\n", report.blocks) + "\n";
    }

    private void speed(Results.Benchmarks benchmarks) {
        add("## Speed");
        origin(benchmarks.run());
        shortfall(benchmarks.cells().size(), benchmarks.planned());
        add("""
                An operation is a blocking acquire and a blocking release, with default options. `error` is half the
                99.9% confidence interval of `ops/s`. `vs redisson` divides the throughput by plain Redisson's in the
                same run. The percentiles are of the time to acquire, in microseconds. `cmds/op` counts the commands
                that clients sent to all Redis servers.""");
        if (benchmarks.guarantees() != null) {
            add(Table.ofPairs("candidate", "what it claims", benchmarks.guarantees())
                    .toMarkdown());
        }
        add(BenchTables.figures(benchmarks.cells()).toMarkdown());
        BenchTables.coldBaseline(benchmarks.cells()).ifPresent(this::add);
        section("### Goals for `jedis`, and measured ratios", BenchTables.goals(benchmarks.cells()));
        section("""
                ### Cost and fairness

                CPU time is that of all Redis data servers, and bytes are those allocated in the clients' JVM. `fairness` is
                the slowest thread's turns over the fastest's.""", BenchTables.costs(benchmarks.cells()));
        section("""
                ### Latency at fixed arrival rates

                Each caller is timed from when it was due. Those `unserved` had not begun when the run ended, and count with
                their wait until then.""", BenchTables.arrivals(benchmarks.cells()));
        section("""
                ### The hierarchy against one lock

                `vs one-lock` divides the throughput by the same candidate's under one lock for the product, in the same
                run. A count of the whole product is due each second, warm-up included. If counts were starved, they
                would wait for seconds, and fewer would be made than were due.""", BenchTables.counts(benchmarks.cells()));
        section("### Locks that a candidate lacks", BenchTables.lacks(benchmarks.cells()));
        section("### Cells that failed", BenchTables.failures(benchmarks.cells()));
    }

    private void faults(Results.Chaos chaos) {
        add("## Faults");
        origin(chaos.run());
        shortfall(chaos.cells().size(), chaos.planned());
        add("Each fault is forced on real servers, and checkers read the verdict from the recorded history. The\n"
                + "histories are in `" + ResultsFolder.HISTORIES + "/`; `" + ResultsFolder.RESULTS
                + "` names each cell's.");
        add(ChaosTables.matrix(chaos.cells()).toMarkdown());
        add(ChaosTables.legend(chaos.legend()).toMarkdown());
        section("### Scenarios", Table.ofPairs("scenario", "meaning", chaos.scenarios()));
        section("### Evidence", ChaosTables.evidence(chaos.cells()));
    }

    private void soak(SoakResults soak) {
        add("## Random faults");
        origin(soak.run());
        Table table = new Table(2, List.of("outcome", "seed", "seconds", "acquisitions", "faults", "violations"));
        table.add(List.of(
                soak.passed() ? "passed" : "failed",
                Long.toString(soak.seed()),
                Numbers.whole((double) soak.seconds()),
                Numbers.whole((double) soak.acquisitions()),
                Numbers.whole((double) soak.faults()),
                Numbers.whole((double) soak.violations())));
        add(table.toMarkdown());
        add("The details are in `" + ResultsFolder.SOAK + "`.");
    }

    private void method(Results.Benchmarks benchmarks) {
        Results.Method method = benchmarks.method();
        add("## How speed was measured");
        add(Arrays.stream(Workload.values())
                .map(workload -> "- `" + workload.id() + "`: " + workload.description() + ".")
                .collect(Collectors.joining("\n")));
        add("""
                JMH runs each cell in %s with the same flags, against new servers on the same machine.
                A cell warms up until the JIT compiler goes quiet, for %s s at most, and is then timed for %s s in %s
                iterations. `hierarchy` and `one-lock`, which mostly wait, warm up for a third of that time. On a
                cluster every lock waits for the replica, as Redisson does by default.
                Contended cells fail if conflicting holders are ever inside at once. Each thread asks again as
                soon as it has released, so the latencies are those of a saturated lock. Commands are counted
                afterwards with MONITOR, leaving out the calls inside scripts and the traffic between servers.

                `compiling` is the time that the JIT compiler still spent during the timed part, over that part's
                length. Where it is high the cell was not fully warm, and a longer `--warm-up` may raise its figure.""".formatted(
                        method.forks() == 1 ? "a new JVM" : method.forks() + " new JVMs",
                        Numbers.thousandths(method.warmUpLimitMillis()),
                        Numbers.thousandths(method.measurementMillis()),
                        method.iterations()));
        add(BenchTables.conditions(benchmarks.cells()).toMarkdown());
    }

    private void origin(Run run) {
        Environment on = run.environment();
        String libraries = on.libraries().entrySet().stream()
                .map(library -> library.getKey() + " " + library.getValue())
                .collect(Collectors.joining(", "));
        add(List.of(
                        "Command: " + run.command(),
                        "Date: " + run.date(),
                        "Hardware: " + on.cpu() + ", " + on.cores() + " cores, "
                                + Numbers.whole(on.memoryMiB() / 1024.0) + " GiB, " + on.os(),
                        "Software: " + on.jdk() + ", " + on.redis() + ", " + libraries)
                .stream()
                .map(fact -> "- " + Plain.markdown(fact))
                .collect(Collectors.joining("\n")));
    }

    private void shortfall(int done, int planned) {
        if (done < planned) {
            add("**This run is incomplete: it has " + done + " of its " + planned + " cells.**");
        }
    }

    private void section(String heading, Table table) {
        if (!table.isEmpty()) {
            add(heading);
            add(table.toMarkdown());
        }
    }

    private void add(String block) {
        blocks.add(block.stripTrailing());
    }
}
