package io.holdfast.bench.diff;

import io.holdfast.bench.report.Table;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.Run;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What changed from the results A to the results B, for some of their candidates. */
public final class Diff {
    private final Results before;
    private final Results after;
    private final VerdictChanges verdicts;
    private final SpeedChanges speed;

    public Diff(Results before, Results after, List<String> candidates) {
        this.before = before;
        this.after = after;
        verdicts = new VerdictChanges(faultsOf(before, candidates), faultsOf(after, candidates));
        speed = new SpeedChanges(benchmarksOf(before, candidates), benchmarksOf(after, candidates));
    }

    public boolean hasVerdictsToJudge() {
        return verdicts.canBeJudged();
    }

    private boolean hasCommonFaults() {
        return !verdicts.common().isEmpty();
    }

    public boolean hasCommonBenchmarks() {
        return !speed.common().isEmpty();
    }

    /** Whether the benchmarks ran on different machines, or only one side on a server of the user's. */
    public boolean isOtherHardware() {
        return new ConditionChanges(before.benchmarkRuns(), after.benchmarkRuns()).isOtherHardware();
    }

    /** How many cells changed to one of these verdicts, other than from a worse one. */
    public long worsenedTo(Set<String> ids) {
        return verdicts.worsenedTo(ids);
    }

    /** How many cells are slower beyond the error, or have lost their figures. */
    public long slower() {
        return speed.slower();
    }

    /** How many cells with a result in A are not in B. */
    public long missing() {
        return verdicts.missing() + speed.missing();
    }

    public String toText() {
        List<String> sections = new ArrayList<>();
        if (isSwapped()) {
            sections.add("B was measured before A. Changes are shown from A to B, so name the baseline first.\n");
        }
        add(sections, "The runs differ in:", conditions());
        if (hasCommonFaults()) {
            String among = among(verdicts.common().size());
            if (!add(sections, "Changed verdicts" + among + ":", verdicts.table())) {
                sections.add("No verdict changed" + among + ".\n");
            }
        }
        if (hasCommonBenchmarks()) {
            addSpeed(sections);
        }
        if (!hasCommonFaults() && !hasCommonBenchmarks()) {
            sections.add("The two have no cell in common.\n");
        }
        add(sections, "Cells in only one of the two:", loneCells());
        return String.join("\n", sections);
    }

    /** The dates are ISO instants in UTC, so their text sorts as they do. */
    private boolean isSwapped() {
        return datesOf(after).allMatch(late -> datesOf(before).allMatch(early -> late.compareTo(early) < 0));
    }

    private static Stream<String> datesOf(Results results) {
        return Stream.concat(faultRuns(results).stream(), results.benchmarkRuns().stream())
                .map(Run::date);
    }

    private static String among(int cells) {
        return " among " + cells + (cells == 1 ? " common cell" : " common cells");
    }

    private void addSpeed(List<String> sections) {
        String among = among(speed.common().size());
        if (!add(sections, "Speed changes beyond the error" + among + ":", speed.table())) {
            sections.add("No speed changed beyond the error" + among + ".\n");
        }
        add(sections, "Not judged, since there is no error to judge by:", speed.unjudged());
        if (isOtherHardware()) {
            sections.add(
                    "The benchmarks ran on different machines or servers, which alone can explain any change in speed.\n");
        }
        if (speed.hasSingleForks()) {
            sections.add(
                    "Some cells have one fork, so their error leaves out how much JVMs differ. Measure with --forks 3.\n");
        }
    }

    private Table conditions() {
        Table table = new Table(4, List.of("part", "what", "A", "B"));
        new ConditionChanges(faultRuns(before), faultRuns(after)).addTo(table, "faults");
        new ConditionChanges(before.benchmarkRuns(), after.benchmarkRuns()).addTo(table, "benchmarks");
        Results.Benchmarks was = before.benchmarks();
        Results.Benchmarks is = after.benchmarks();
        if (was != null && is != null && !timesOf(was).equals(timesOf(is))) {
            table.add(List.of("benchmarks", "the times", timesOf(was), timesOf(is)));
        }
        return table;
    }

    private Table loneCells() {
        Map<List<String>, List<String>> candidates = Stream.concat(verdicts.lone(), speed.lone())
                .collect(Collectors.groupingBy(
                        cell -> List.of(cell.file(), cell.test()),
                        LinkedHashMap::new,
                        Collectors.mapping(LoneCell::candidate, Collectors.toList())));
        Table table = new Table(3, List.of("only in", "scenario or workload", "candidates"));
        candidates.forEach((place, ids) -> table.add(List.of(place.get(0), place.get(1), String.join(", ", ids))));
        return table;
    }

    /** Returns false if the table is empty, and so was left out. */
    private static boolean add(List<String> sections, String heading, Table table) {
        return !table.isEmpty() && sections.add(heading + "\n" + table.toText());
    }

    private static String timesOf(Results.Benchmarks benchmarks) {
        Results.Method method = benchmarks.method();
        return "warm-up " + method.warmUpLimitMillis() + " ms, measured " + method.measurementMillis() + " ms, forks "
                + method.forks();
    }

    private static List<Run> faultRuns(Results results) {
        return Stream.ofNullable(results.chaos()).map(Results.Chaos::run).toList();
    }

    private static List<ChaosRow> faultsOf(Results results, List<String> candidates) {
        return Stream.ofNullable(results.chaos())
                .flatMap(part -> part.cells().stream())
                .filter(cell -> candidates.contains(cell.candidate()))
                .toList();
    }

    private static List<BenchRow> benchmarksOf(Results results, List<String> candidates) {
        return Stream.ofNullable(results.benchmarks())
                .flatMap(part -> part.cells().stream())
                .filter(cell -> candidates.contains(cell.candidate()))
                .toList();
    }
}
