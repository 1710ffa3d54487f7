package io.holdfast.bench.report;

import io.holdfast.bench.report.timeline.Timeline;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.chaos.history.Event;
import io.holdfast.cli.support.Escapes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The details that a click on a cell of the matrix shows.
 *
 * @param gap why there is no timeline, if there should be one
 * @param command plays the cell again
 */
record CellDetail(
        int number,
        ChaosRow row,
        String name,
        String meaning,
        VerdictStyle outcome,
        @Nullable Timeline timeline,
        String gap,
        String command) {
    /** In the usual folder, one repeated cell would replace the whole matrix. */
    static final String OTHER_FOLDER = "target/again";

    static CellDetail of(int number, Results.Chaos chaos, ResultsFolder folder) {
        ChaosRow row = chaos.cells().get(number);
        Timeline timeline = null;
        String gap = "";
        if (row.history() != null) {
            try {
                Optional<List<Event>> history = folder.histories().read(row.history());
                List<Event> events = history.orElseGet(ArrayList::new);
                timeline = events.isEmpty() || events.contains(null) ? null : Timeline.of(events);
                gap = history.isPresent() ? "has no events" : "is not beside the results";
            } catch (IOException unreadable) {
                // Its message names folders of this machine, which do not belong in a page that is passed on.
                gap = "is damaged, or of another version";
            }
        }
        return new CellDetail(
                number,
                row,
                CandidateNames.of(row.candidate()),
                chaos.scenarios().getOrDefault(row.scenario(), ""),
                VerdictStyle.of(row),
                timeline,
                timeline == null ? gap : "",
                command(row, chaos));
    }

    private static String command(ChaosRow row, Results.Chaos chaos) {
        List<String> words = new ArrayList<>(List.of("./holdfast", "chaos"));
        words.addAll(chaos.run().argumentsToAdd(row.candidate()));
        words.addAll(List.of("--candidate", row.candidate(), "--scenario", row.scenario(), "--out", OTHER_FOLDER));
        return words.stream().map(Escapes::line).map(SafeText::shellWord).collect(Collectors.joining(" "));
    }

    List<String> facts() {
        List<String> facts = new ArrayList<>();
        if (row.twoHolders() != null) {
            facts.add("Two holders: " + ChaosTables.fact(row.twoHolders()) + ". Damaged data: "
                    + ChaosTables.fact(row.damagedData()) + ".");
        }
        if (!FaultCosts.of(row).isEmpty()) {
            facts.add("Cost: " + FaultCosts.of(row) + ".");
        }
        if (row.disk() != null) {
            facts.add("The store had a disk: " + row.disk());
        }
        if (ChaosTables.isTuned(row)) {
            facts.add("Not the lock's defaults: " + String.join(", ", row.settingsOrNone()) + ".");
        }
        facts.addAll(RivalNotes.on(row));
        if (row.log() != null) {
            facts.add("Log: " + row.log());
        }
        return facts;
    }

    boolean playable() {
        return outcome != VerdictStyle.NOT_APPLICABLE;
    }
}
