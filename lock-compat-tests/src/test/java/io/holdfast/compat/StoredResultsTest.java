package io.holdfast.compat;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.holdfast.bench.report.Report;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.chaos.history.History;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Today's code reads what the release stored and writes it out again. Every value must survive; new ones may appear. */
class StoredResultsTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Path STORED = Build.RELEASE.root().resolve("results");

    @TempDir
    static Path copy;

    @BeforeAll
    static void copyResults() throws IOException {
        copyResultsTo(copy);
    }

    private static void copyResultsTo(Path folder) throws IOException {
        for (Path file : filesUnder(STORED)) {
            Path target = folder.resolve(STORED.relativize(file));
            Files.createDirectories(target.getParent());
            Files.copy(file, target);
        }
    }

    @Test
    void resultsKeepEveryValue(@TempDir Path rewritten) throws IOException {
        ResultsFolder.open(rewritten).save(ResultsFolder.holding(copy).results());

        assertNothingLost("results.json", rewritten);
    }

    @Test
    void soakKeepsEveryValue(@TempDir Path rewritten) throws IOException {
        ResultsFolder.open(rewritten).save(ResultsFolder.holding(copy).soak().orElseThrow());

        assertNothingLost("soak.json", rewritten);
    }

    @Test
    void historiesKeepEveryEvent() throws IOException {
        List<Path> histories = filesUnder(copy.resolve("histories"));
        assertThat(histories).isNotEmpty();

        for (Path history : histories) {
            List<String> stored = Files.readAllLines(history);
            List<String> rewritten = new ArrayList<>();
            History.read(history, event -> rewritten.add(History.toLine(event)));

            assertThat(lost(
                            copy.relativize(history).toString(),
                            array(stored.subList(1, stored.size())),
                            array(rewritten)))
                    .isEmpty();
        }
    }

    @Test
    void everyCellFindsItsHistoryBeforeAndAfterPacking(@TempDir Path other) throws IOException {
        copyResultsTo(other);
        ResultsFolder packed = ResultsFolder.open(other);
        packed.packHistories();
        ResultsFolder loose = ResultsFolder.holding(copy);

        assertThat(loose.results().chaos().cells().stream()
                        .map(ChaosRow::history)
                        .filter(Objects::nonNull))
                .isNotEmpty()
                .allSatisfy(name -> {
                    assertThat(other.resolve(name)).doesNotExist();
                    assertThat(packed.histories().read(name))
                            .isPresent()
                            .isEqualTo(loose.histories().read(name));
                });
    }

    @Test
    void reportShowsEveryScenario() throws IOException {
        Files.delete(copy.resolve("report.md"));
        JsonNode cells = JSON.readTree(STORED.resolve("results.json").toFile()).at("/chaos/cells");

        Report.draw(ResultsFolder.holding(copy));

        assertThat(copy.resolve("report.md")).content().contains("## Answers");
        assertThat(copy.resolve("details.md")).content().contains(cells.findValuesAsText("scenario"));
    }

    private static void assertNothingLost(String name, Path rewritten) throws IOException {
        JsonNode before = JSON.readTree(STORED.resolve(name).toFile());
        JsonNode after = JSON.readTree(rewritten.resolve(name).toFile());

        assertThat(lost(name, before, after).limit(20)).isEmpty();
    }

    /** Describes each value of {@code before} that {@code after} lacks or has changed. */
    private static Stream<String> lost(String place, JsonNode before, JsonNode after) {
        if (before.isObject() && after.isObject()) {
            return before.propertyStream()
                    .flatMap(field -> lost(place + "." + field.getKey(), field.getValue(), after.path(field.getKey())));
        }
        if (before.isArray() && after.isArray()) {
            return before.size() != after.size()
                    ? Stream.of(place + " had " + before.size() + " elements, and has " + after.size())
                    : Stream.iterate(0, i -> i < before.size(), i -> i + 1)
                            .flatMap(i -> lost(place + "[" + i + "]", before.get(i), after.get(i)));
        }
        // In these formats a null and a missing field mean the same.
        return before.equals(after) || (before.isNull() && after.isMissingNode())
                ? Stream.empty()
                : Stream.of(place + (after.isMissingNode() ? " is missing" : " was " + before + ", and is " + after));
    }

    private static JsonNode array(List<String> lines) throws IOException {
        return JSON.readTree("[" + String.join(",", lines) + "]");
    }

    private static List<Path> filesUnder(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }
}
