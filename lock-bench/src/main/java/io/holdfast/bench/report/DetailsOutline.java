package io.holdfast.bench.report;

import io.holdfast.bench.measure.Workload;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Histories;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.SoakResults;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** What {@code details.md} says: every cell, the rules behind the answers, and the method. */
final class DetailsOutline {
    static final String TITLE = Outline.TITLE + ": the details";

    private final Blocks blocks = new Blocks();

    private DetailsOutline() {}

    static List<Block> of(Results results, Optional<SoakResults> soak) {
        DetailsOutline outline = new DetailsOutline();
        Results.Benchmarks benchmarks = results.benchmarks();
        Results.Chaos chaos = results.chaos();
        if (benchmarks != null || chaos != null) {
            outline.rules(
                    chaos == null ? List.of() : chaos.cells(), benchmarks == null ? List.of() : benchmarks.cells());
        }
        if (chaos != null) {
            outline.faults(chaos);
        }
        if (benchmarks != null) {
            outline.speed(benchmarks);
        }
        outline.method(results, soak);
        return outline.blocks.toList();
    }

    private void rules(List<ChaosRow> faults, List<BenchRow> benchmarks) {
        blocks.heading(2, "The rules");
        blocks.prose("These lead to [the answers](report.md#answers).");
        blocks.prose(Ranking.RULES);
        blocks.openTable(Recommendations.terms());
        for (Need need : Need.values()) {
            blocks.section("Ranking: " + need.title(), Recommendations.standings(need, faults, benchmarks));
        }
    }

    private void faults(Results.Chaos chaos) {
        blocks.heading(2, "All faults");
        // No link, because the Markdown files are often published without the page.
        blocks.prose("""
                Every cell, whatever its settings. `./holdfast report FOLDER` draws `%s`, in which each cell opens its timeline.
                To play one again: `./holdfast chaos --candidate NAME --scenario NAME --out %s`.""".formatted(ResultsFolder.PAGE, CellDetail.OTHER_FOLDER));
        Matrix matrix = Matrix.of(chaos, any -> true);
        blocks.add(new Block.Faults(matrix, MatrixPicture.of("matrix-all", matrix)));
        blocks.section("The matrix as text", ChaosTables.matrix(chaos.cells()));
        blocks.table(ChaosTables.legend(chaos.legend()));
        blocks.section("What the faults cost", ChaosTables.costs(chaos.cells()));
        blocks.section("Scenarios", Table.ofPairs("scenario", "meaning", chaos.scenarios()));
        blocks.section("Settings other than the defaults", ChaosTables.settings(chaos.cells()));
        blocks.section("Evidence", ChaosTables.evidence(chaos.cells()));
        blocks.section("Notes on the rivals", RivalNotes.table(chaos.cells()));
        blocks.section("Cells that are not applicable", ChaosTables.notApplicable(chaos.cells()));
        List<Card> ladder = Ladder.of(chaos.cells());
        if (!ladder.isEmpty()) {
            blocks.heading(2, "The ladder");
            blocks.prose(Ladder.EXPLANATION);
            blocks.add(new Block.Cards(ladder, true));
        }
    }

    private void speed(Results.Benchmarks benchmarks) {
        blocks.heading(2, "All benchmarks");
        blocks.prose("""
                The locks do not all give the same guarantees, so read their speed beside their faults. Holdfast is blue.
                Where two error bars overlap, the gap proves nothing. A curve has no point where its cell failed or was
                overloaded; the table below it says which. On `master-replica`, ZooKeeper and etcd run as three nodes.""");
        if (benchmarks.guarantees() != null) {
            blocks.table(Table.ofPairs("candidate", "what it claims", benchmarks.guarantees()));
        }
        SpeedCharts charts = new SpeedCharts(benchmarks.cells());
        for (SpeedSections.Section section : SpeedSections.details(benchmarks)) {
            List<Chart> drawn = section.charts().apply(charts);
            if (!section.table().isEmpty()) {
                blocks.heading(3, section.title());
                blocks.prose(section.explanation());
                blocks.charts(drawn);
                blocks.add(new Block.Tabular(section.table(), !drawn.isEmpty()));
            }
        }
    }

    private void method(Results results, Optional<SoakResults> soak) {
        blocks.heading(2, "Method");
        if (results.chaos() != null) {
            blocks.heading(3, "How the faults were played");
            origin(results.chaos().run());
            blocks.prose("""
                    Each cell has servers of its own. A proxy forces the order of events, and kills and pauses are signals to
                    real processes. Holders update a counter on another server, which refuses a token older than the newest
                    that it has seen. Every call is recorded, and the verdict is read from that history alone.
                    A run packs its histories into `%s`.""".formatted(Histories.ARCHIVE));
        }
        if (results.benchmarks() != null) {
            method(results.benchmarks());
        }
        soak.ifPresent(random -> {
            blocks.heading(3, "How the random faults were played");
            origin(random.run());
        });
    }

    private void method(Results.Benchmarks benchmarks) {
        Results.Method method = benchmarks.method();
        blocks.heading(3, "How speed was measured");
        origin(benchmarks.run());
        for (Run rerun : benchmarks.rerunsOrNone()) {
            blocks.prose("Some parts were measured later, each with both cells of its ratios:");
            origin(rerun);
        }
        blocks.prose("The workloads:\n\n"
                + Arrays.stream(Workload.values())
                        .map(workload -> "- `" + workload.id() + "`: " + workload.description() + ".")
                        .collect(Collectors.joining("\n")));
        blocks.prose("""
                Each candidate has a JVM of its own in each round (rounds: %s), all with the same flags. The fair, fenced and
                spinning forms share that of their usual form, and ShedLock shares Spring's. A JVM warms up
                until the JIT compiler goes quiet, for %s s at most. The JVMs then take turns, cell by cell, against new
                Redis servers on the same machine. JMH drives a cell without a break: first until three iterations in a
                row agree within 10%% and the compiler is mostly idle, for %s s at most, and then for %s s in %s timed
                iterations. The first cell of another kind of lock or topology may warm up four times as long.
                Cells that count the product or hold other names may be timed for longer. Throughput is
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
        blocks.table(BenchTables.conditions(benchmarks.cells()));
    }

    private void origin(Run run) {
        Environment on = run.environment();
        String libraries = on.libraries().entrySet().stream()
                .map(library -> library.getKey() + " " + library.getValue())
                .collect(Collectors.joining(", "));
        blocks.add(new Block.Facts(List.of(
                "Command: " + run.command(),
                "Date: " + run.date(),
                "Hardware: " + on.cpu() + ", " + on.cores() + " cores, " + Numbers.whole(on.memoryMiB() / 1024.0)
                        + " GiB, " + on.os(),
                "Software: " + on.jdk() + ", " + on.redis() + ", " + libraries)));
    }
}
