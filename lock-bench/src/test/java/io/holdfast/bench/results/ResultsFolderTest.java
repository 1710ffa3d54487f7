package io.holdfast.bench.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultsFolderTest {
    @TempDir
    Path temp;

    @Test
    void formatOneIsReadAndWrittenBackWithNothingLostOrAdded() throws IOException {
        ResultsFolder stored = Sample.copyTo(temp);
        ResultsFolder copy = ResultsFolder.open(temp.resolve("new/copy"));

        copy.save(stored.results());
        copy.save(stored.soak().orElseThrow());

        ObjectMapper json = new ObjectMapper();
        for (String name : List.of("results.json", "soak.json")) {
            assertThat(json.readTree(copy.path().resolve(name).toFile()))
                    .isEqualTo(json.readTree(Sample.FOLDER.resolve(name).toFile()));
        }
        assertThat(copy.path().toFile().list()).containsExactlyInAnyOrder("results.json", "soak.json");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"formatVersion": 2} | has format version 2, which needs a newer Holdfast
            {"formatVersion": 1, "bench | is damaged
            {"formatVersion": 1, "benchmarks": 3} | is damaged
            {"formatVersion": 1, "benchmarks": {}} | is damaged
            {"formatVersion": 1, "chaos": {"cells": []}} | is damaged
            [{"jmhVersion": "1.37"}] | was not written by Holdfast
            '' | was not written by Holdfast
            """)
    void aFileThatCannotBeReadIsNotReplaced(String content, String message) throws IOException {
        Path file = Files.writeString(temp.resolve("results.json"), content);

        assertThatThrownBy(() -> ResultsFolder.open(temp)).hasMessageContaining(message);
        assertThat(file).hasContent(content);
    }

    @Test
    void ratiosComeOnlyFromRedissonInTheSameSetting() throws IOException {
        List<BenchRow> sample = Sample.copyTo(temp).results().benchmarks().cells();
        Figures fast = sample.get(0).figures();
        Figures slow = sample.get(1).figures();
        Setting near = Setting.plain("single", "alone");
        Setting far = new Setting("single", "alone", 1000, null);

        List<BenchRow> rows = BenchRow.withRatios(List.of(
                BenchRow.measured("jedis", near, fast),
                BenchRow.measured("redisson", near, slow),
                BenchRow.measured("jedis", far, fast),
                BenchRow.failed("redisson", far, "It hung.")));

        assertThat(rows).extracting(BenchRow::ratioToRedisson).containsExactly(1.2, 1.0, null, null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Cannot run "/home/ann/bin/redis-server" | Cannot run ".../redis-server"
            No answer: redis://127.0.0.1:6379/0 | No answer: redis://127.0.0.1:6379/0
            localhost/127.0.0.1:6379, 3/5 masters | localhost/127.0.0.1:6379, 3/5 masters
            """)
    void messagesLoseLocalFoldersAndNothingElse(String message, String published) {
        assertThat(LocalDetails.removeFrom(message)).isEqualTo(published);
    }
}
