package io.holdfast.bench.report;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.bench.results.SoakResults;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What {@code report.md} says, and in which order. It is a read of ten minutes; long tables go to {@link DetailsOutline}. */
final class Outline {
    static final String TITLE = "Holdfast and its rivals";

    private final Blocks blocks = new Blocks();

    private Outline() {}

    static List<Block> of(Results results, Optional<SoakResults> soak) {
        Outline outline = new Outline();
        SetUp setUp = new SetUp(results);
        Results.Benchmarks benchmarks = results.benchmarks();
        Results.Chaos chaos = results.chaos();
        if (benchmarks != null || chaos != null) {
            outline.provenance(results, setUp);
            outline.answers(
                    chaos == null ? List.of() : chaos.cells(), benchmarks == null ? List.of() : benchmarks.cells());
        }
        if (chaos != null) {
            outline.faults(chaos);
        }
        if (benchmarks != null) {
            outline.realisticWorkloads(benchmarks.cells());
            outline.speed(benchmarks.cells());
        }
        soak.ifPresent(outline::soak);
        if (benchmarks != null || chaos != null) {
            outline.setUp(setUp);
        }
        return outline.blocks.toList();
    }

    private void provenance(Results results, SetUp setUp) {
        List<String> warnings = new ArrayList<>();
        Results.Benchmarks benchmarks = results.benchmarks();
        if (benchmarks != null) {
            shortfall("benchmarks", benchmarks.cells().size(), benchmarks.planned())
                    .ifPresent(warnings::add);
            if (benchmarks.forksLeft() != null) {
                warnings.add("This run is incomplete: " + benchmarks.forksLeft()
                        + " forks of its cells were still to come.");
            }
            failures(benchmarks.cells()).ifPresent(warnings::add);
            BenchTables.coldBaseline(benchmarks.cells()).ifPresent(warnings::add);
        }
        Results.Chaos chaos = results.chaos();
        if (chaos != null) {
            shortfall("faults", chaos.cells().size(), chaos.planned()).ifPresent(warnings::add);
            if (chaos.cells().stream().anyMatch(ChaosTables::isAlarming)) {
                warnings.add("In the cells that are marked with !, " + ChaosTables.ALARMING + ".");
            }
        }
        blocks.add(new Block.Facts(
                setUp.runs().stream().map(Outline::origin).distinct().toList()));
        setUp.runs().forEach(run -> warnings.addAll(run.caveats()));
        warnings.stream().distinct().forEach(warning -> blocks.add(new Block.Warning(warning)));
    }

    private static String origin(Run run) {
        return "Measured on " + run.date().split("T", -1)[0] + " with "
                + run.environment().cores() + " cores and " + run.environment().redis() + ": " + run.command();
    }

    private static Optional<String> shortfall(String part, int done, int planned) {
        return done < planned
                ? Optional.of(
                        "The run of the " + part + " is incomplete: it has " + done + " of its " + planned + " cells.")
                : Optional.empty();
    }

    private static Optional<String> failures(List<BenchRow> rows) {
        List<String> failed = rows.stream()
                .filter(row -> row.failure() != null)
                .map(row -> CandidateNames.of(row.candidate()))
                .toList();
        return failed.isEmpty()
                ? Optional.empty()
                : Optional.of("The comparisons lack " + failed.size() + " of the benchmarks' cells, in which "
                        + CandidateNames.list(failed.stream().distinct().toList())
                        + " failed. The details give the causes.");
    }

    private void answers(List<ChaosRow> faults, List<BenchRow> benchmarks) {
        blocks.heading(2, "Answers");
        if (faults.isEmpty()) {
            blocks.prose("No answer can be given without faults. Run `chaos` into the same folder.");
            return;
        }
        blocks.prose("""
                Each follows from this run's data by [three rules](details.md#the-rules): safety first, then availability, then speed.
                `fenced` means that a holder wrote after it had lost its lock, and only a resource that checks tokens stayed intact.
                If yours checks none, read it as `broken`.""");
        blocks.add(new Block.Cards(Recommendations.all(faults, benchmarks), false));
    }

    private void faults(Results.Chaos chaos) {
        blocks.heading(2, "Faults");
        blocks.prose("""
                Each lock runs with its default settings. Each fault is forced once on real servers, so `safe` means that this one
                attempt found nothing, and `n/a` is no pass. `no-lock` is the control: it admits everybody, so every fault must show it broken.
                The details have [all cells](details.md#all-faults), also as text, with their evidence.

                Holdfast's authors chose the faults, and the deadlines are Holdfast's promises. A rival that is not safe has often
                promised no more, and the details note what its manual advises. Where a fault holds the replicas back, the failover
                waits up to 7 s for the first caller's answer, so a lock that waits for its replicas has that time in its outage.
                An outage also includes the start of a killed server, which cells that run side by side slow down, most of all for ZooKeeper.""");
        DefaultCells defaults = new DefaultCells(chaos.cells());
        Matrix matrix = Matrix.of(chaos, defaults::contains);
        if (!matrix.columns().isEmpty()) {
            blocks.add(new Block.Faults(matrix, MatrixPicture.of("matrix", matrix)));
        }
        List<String> leftOut = Stream.concat(defaults.locksLeftOut().stream(), defaults.scenariosLeftOut().stream())
                .toList();
        List<String> remarks = new ArrayList<>(lacks(matrix.shown()));
        if (!leftOut.isEmpty()) {
            remarks.add(
                    "Only in the details, because they ran with other settings: " + String.join("; ", leftOut) + ".");
        }
        if (!remarks.isEmpty()) {
            blocks.add(new Block.Findings(remarks));
        }
    }

    private static List<String> lacks(List<ChaosRow> cells) {
        Map<String, List<String>> locks = new LinkedHashMap<>();
        cells.forEach(row -> ChaosTables.lack(row)
                .ifPresent(lack -> locks.computeIfAbsent(
                                "Not applicable under " + row.scenario() + " for want of " + lack,
                                any -> new ArrayList<>())
                        .add(row.candidate())));
        return locks.entrySet().stream()
                .map(alike -> alike.getKey() + ": " + CandidateNames.list(alike.getValue()) + ".")
                .toList();
    }

    private void realisticWorkloads(List<BenchRow> rows) {
        List<SpeedSections.Section> sections = RealisticWorkloads.sections(rows);
        if (!sections.isEmpty()) {
            blocks.heading(2, "Realistic workloads");
            blocks.prose("""
                    The percentiles are of the wait for the lock, timeouts included. The highest rate counts callers per second.
                    A lock has one server unless its row says otherwise; on `master-replica`, ZooKeeper and etcd have three nodes.""");
        }
        for (SpeedSections.Section section : sections) {
            blocks.heading(3, section.title());
            blocks.prose(section.explanation());
            blocks.openTable(section.table());
        }
    }

    private void speed(List<BenchRow> rows) {
        Headline headline = new Headline(rows);
        blocks.heading(2, "Speed");
        headline.chart().ifPresent(chart -> {
            blocks.prose("""
                    Holdfast against the best of the other libraries that ran each [workload](details.md#how-speed-was-measured), and
                    against a bare `SET NX` lock. They give different guarantees, so read their speed beside their faults. A ratio
                    above 1 favours Holdfast, and a gap within the two errors is a tie. A fork is a measurement in a new JVM.
                    `spring-spin` and `spring-default` use Spring's default mode, which polls; `spring` uses pub/sub.
                    ShedLock has no waiting call, so the rig polls it every 10 ms, as it does the bare lock.""");
            blocks.openTable(headline.table());
            if (!headline.findings().isEmpty()) {
                blocks.add(new Block.Findings(headline.findings()));
            }
            blocks.add(new Block.Picture(chart));
        });
        blocks.prose("The details have [every cell](details.md#all-benchmarks), on every topology that was measured.");
    }

    private void soak(SoakResults soak) {
        blocks.heading(2, "Random faults");
        String reclaimed = soak.details().has("reclaimed")
                ? " Holders wrote back "
                        + Numbers.whole(soak.details().path("reclaimed").asDouble()) + " locks that Redis had lost."
                : "";
        blocks.add(new Block.Findings(List.of(
                "Holdfast " + (soak.passed() ? "passed" : "failed") + " with seed " + soak.seed() + ": "
                        + Numbers.whole((double) soak.violations()) + " violations in "
                        + Numbers.whole((double) soak.acquisitions()) + " acquisitions, under "
                        + Numbers.whole((double) soak.faults()) + " faults in " + Numbers.whole((double) soak.seconds())
                        + " s." + reclaimed + " The rounds are in " + ResultsFolder.SOAK + ".",
                origin(soak.run()))));
        soak.run().caveats().forEach(caveat -> blocks.add(new Block.Warning(caveat)));
    }

    private void setUp(SetUp setUp) {
        blocks.heading(2, "What was compared");
        blocks.openTable(setUp.stores());
        blocks.openTable(setUp.versions());
    }
}
