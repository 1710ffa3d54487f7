package io.holdfast.bench.diff;

import io.holdfast.bench.report.ChaosTables;
import io.holdfast.bench.report.Table;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.catalog.Candidates;
import io.holdfast.chaos.check.ChaosVerdict;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** How two fault matrices differ. */
record VerdictChanges(List<ChaosRow> before, List<ChaosRow> after) {
    /** The verdicts that show harm, mildest first. */
    private static final List<String> HARM = Stream.of(
                    ChaosVerdict.UNAVAILABLE, ChaosVerdict.FENCED, ChaosVerdict.BROKEN)
            .map(ChaosVerdict::id)
            .toList();

    List<Pair<ChaosRow>> common() {
        return Pair.match(before, after, VerdictChanges::keyOf);
    }

    /** Whether B played a cell that A has too. The control is in every run, and says nothing of the locks. */
    boolean canBeJudged() {
        return played(common().stream().map(Pair::after).toList()).stream()
                .anyMatch(cell -> !cell.candidate().equals(Candidates.control().id()));
    }

    /** How many cells changed to one of these verdicts, other than from a worse one. */
    long worsenedTo(Set<String> verdicts) {
        return changed()
                .filter(cell -> verdicts.contains(cell.after().verdict()))
                .filter(cell -> !HARM.contains(cell.after().verdict())
                        || HARM.indexOf(cell.after().verdict())
                                > HARM.indexOf(cell.before().verdict()))
                .count();
    }

    /** How many cells were played before, and are now absent or not applicable. */
    long missing() {
        return Pair.unmatched(played(before), played(after), VerdictChanges::keyOf)
                .size();
    }

    Table table() {
        Table table = new Table(5, List.of("scenario", "candidate", "A", "B", "evidence in B"));
        changed()
                .forEach(cell -> table.add(List.of(
                        cell.after().scenario(),
                        cell.after().candidate(),
                        ChaosTables.verdict(cell.before()),
                        ChaosTables.verdict(cell.after()),
                        cell.after().evidence())));
        return table;
    }

    Stream<LoneCell> lone() {
        return Stream.concat(lone("A", before, after), lone("B", after, before));
    }

    private static Stream<LoneCell> lone(String file, List<ChaosRow> cells, List<ChaosRow> others) {
        return Pair.unmatched(played(cells), others, VerdictChanges::keyOf).stream()
                .map(cell -> new LoneCell(file, cell.scenario(), cell.candidate()));
    }

    private Stream<Pair<ChaosRow>> changed() {
        return common().stream()
                .filter(cell -> !cell.before().verdict().equals(cell.after().verdict()));
    }

    private static List<ChaosRow> played(List<ChaosRow> cells) {
        return cells.stream()
                .filter(cell -> !cell.verdict().equals(ChaosVerdict.NOT_APPLICABLE.id()))
                .toList();
    }

    private static Object keyOf(ChaosRow cell) {
        return List.of(cell.scenario(), cell.topology(), cell.candidate());
    }
}
