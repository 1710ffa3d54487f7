package io.holdfast.chaos.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.chaos.check.Anomaly;
import io.holdfast.chaos.check.Finding;
import io.holdfast.chaos.check.Judge;
import io.holdfast.chaos.check.Judgement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
    private static final String HEADER = "{\"format\":\"holdfast-history\",\"version\":1}\n";
    private static final String END = "{\"at\":1,\"type\":\"end\"}\n";

    @TempDir
    Path folder;

    @Test
    void aStoredHistoryOfVersionOneStillReads() throws Exception {
        Path stored = Path.of(HistoryTest.class.getResource("version-1.jsonl").toURI());

        Judgement judgement = Judge.files(List.of(stored));

        assertThat(judgement.findings())
                .extracting(Finding::anomaly)
                .containsExactly(Anomaly.SELF_DEADLOCK, Anomaly.STALE_ACCESS);
        assertThat(judgement.recoveryMillis()).isEqualTo(3000);
        assertThat(read(stored).stream().map(History::toLine))
                .containsExactlyElementsOf(Files.readAllLines(stored).subList(1, 25));
    }

    @Test
    void anyTextSurvivesAWriteFromAnInterruptedThread() throws IOException {
        Path file = folder.resolve("new/folder/history.jsonl");
        Event event = Event.fault("a \"quote\",\na line break and ключ");
        try (HistoryWriter writer = HistoryWriter.create(file, "title\n")) {
            Thread.currentThread().interrupt();
            writer.accept(event);
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(read(file)).containsExactly(event);
    }

    @Test
    void aTornLastLineAndAnUnknownFieldAreIgnored() throws IOException {
        assertThat(read(file(HEADER + "{\"at\":1,\"type\":\"end\",\"later\":1}\n{\"at\":2,\"ty")))
                .hasSize(1);
    }

    @Test
    void damageBeforeTheLastLineIsRefused() {
        assertThatThrownBy(() -> read(file(HEADER + "{\"at\":2,\"ty\n" + END))).hasMessageContaining("Line 2 of");
    }

    @Test
    void anotherVersionIsRefused() {
        assertThatThrownBy(() -> read(file(HEADER.replace('1', '2') + END))).hasMessageContaining("of version 2");
    }

    @Test
    void anotherKindOfFileIsRefused() {
        assertThatThrownBy(() -> read(file(""))).hasMessageContaining("is not a history");
        assertThatThrownBy(() -> read(file("# Report\n"))).hasMessageContaining("is not a history");
    }

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("history.jsonl"), text);
    }

    private static List<Event> read(Path file) throws IOException {
        List<Event> events = new ArrayList<>();
        History.read(file, events::add);
        return events;
    }
}
