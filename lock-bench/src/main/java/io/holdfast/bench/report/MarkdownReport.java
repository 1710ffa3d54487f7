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
import java.util.Objects;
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
        for (Run rerun : benchmarks.rerunsOrNone()) {
            add("Some parts were measured later, each with both cells of its ratios:");
            origin(rerun);
        }
        shortfall(benchmarks.cells().size(), benchmarks.planned());
        if (benchmarks.forksLeft() != null) {
            add("**This run is incomplete: " + benchmarks.forksLeft() + " forks of its cells were still to come.**");
        }
        if (benchmarks.guarantees() != null) {
            add(Table.ofPairs("candidate", "what it claims", benchmarks.guarantees())
                    .toMarkdown());
        }
        BenchTables.coldBaseline(benchmarks.cells()).ifPresent(this::add);
        section(SpeedSections.goals(benchmarks.cells()));
        SpeedSections.details(benchmarks).forEach(this::section);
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
                Each candidate has a JVM of its own in each round (rounds: %s), all with the same flags. The fair, fenced and
                spinning forms share that of their usual form. A JVM warms up
                until the JIT compiler goes quiet, for %s s at most. The JVMs then take turns, cell by cell, against new
                Redis servers on the same machine. JMH drives a cell without a break: first until three iterations in a
                row agree within 10%% and the compiler is mostly idle, for %s s at most, and then for %s s in %s timed
                iterations. Cells that count the product or hold other names may be timed for longer. Throughput is
                the operations that ended in an iteration over its length.

                On a cluster every lock waits for the replica, as Redisson does by default. Contended cells fail if
                conflicting holders are ever inside at once. Each thread asks again as soon as it has released, so the
                latencies are those of a saturated lock. Commands are counted afterwards with MONITOR, leaving out the
                calls inside scripts and the traffic between servers.

                `compiling` is the time that the JIT compiler still spent during the timed part, over that part's
                length. Where it is high the cell was not fully warm, and a longer `--warm-up` may raise its figure.""".formatted(
                        method.forks(),
                        Numbers.thousandths(method.warmUpLimitMillis()),
                        Numbers.thousandths(Objects.requireNonNullElse(method.cellWarmUpLimitMillis(), 0L)),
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
        run.caveats().forEach(caveat -> add(Plain.markdown(caveat)));
    }

    private void shortfall(int done, int planned) {
        if (done < planned) {
            add("**This run is incomplete: it has " + done + " of its " + planned + " cells.**");
        }
    }

    private void section(SpeedSections.Section section) {
        section("### " + Plain.markdown(section.title()) + "\n\n" + section.explanation(), section.table());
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
