package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.Sample;
import io.holdfast.cli.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReportCommandTest {
    @TempDir
    Path out;

    @ParameterizedTest
    @ValueSource(strings = {"results.json", "", "soak.json"})
    void drawsBesideTheFileAndLeavesTheDataAlone(String named) throws IOException {
        Sample.copyTo(out);
        byte[] before = Files.readAllBytes(out.resolve("results.json"));

        Invocation run = Invocation.of("report", out.resolve(named).toString());

        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(out.resolve("report.md")).content().contains("| jedis 1,200 ± 120 |", "123,456");
        assertThat(out.resolve("results.json")).hasBinaryContent(before);
    }

    @Test
    void readsAFileThatWasRenamedAndSavedWithAByteOrderMark() throws IOException {
        Sample.copyTo(out);
        Path renamed = out.resolve("results (1).json");
        Files.writeString(renamed, "\uFEFF" + Files.readString(out.resolve("results.json")));
        Files.delete(out.resolve("results.json"));

        assertThat(Invocation.of("report", renamed.toString()).exit()).isZero();
        assertThat(out.resolve("details.md")).content().contains("| single | alone | jedis | 1,200 |");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "formatVersion": 1 | "formatVersion": 2 | has format version 2, which needs a newer Holdfast
            "formatVersion" | "version" | was not written by Holdfast
            "chaos": { | "chaos": | is damaged at line
            "candidate": "v1" | "candidate": null | is damaged at chaos.cells[1].candidate
            "cells": [ | "cells": [null, | is damaged at benchmarks.cells[0]
            "cores": 2 | "cores": "two" | is damaged at benchmarks.run.environment.cores
            """)
    void aFileThatCannotBeReadIsNamedAndNothingIsReplaced(String good, String bad, String message) throws IOException {
        Sample.copyTo(out);
        Path file = out.resolve("results.json");
        Files.writeString(file, Files.readString(file).replace("\" : ", "\": ").replace(good, bad));
        Path report = Files.writeString(out.resolve("report.md"), "earlier");

        Invocation run = Invocation.of("report", file.toString());

        assertThat(run.exit()).isEqualTo(Exit.BAD_INPUT);
        assertThat(run.err()).contains("results.json", message).hasLineCount(1);
        assertThat(report).hasContent("earlier");
        assertThat(out.toFile().list()).containsExactlyInAnyOrder("results.json", "soak.json", "report.md");
    }

    @Test
    void dataThatCannotBeDrawnIsKeptAndSoIsTheEarlierReport() throws IOException {
        Sample.copyTo(out);
        Path file = out.resolve("results.json");
        String noNames = """
                "orders", "variation": {"threads": 0, "clients": 0, "workMicros": 0, "held": 0, "awaited": 0, "frozen": 0,
                "orders": {"names": 0, "skew": 1, "shortestHoldMicros": 1, "longestHoldMicros": 1, "perSecond": 1}}""";
        String edited = Files.readString(file).replace("\"alone\"", noNames);
        Files.writeString(file, edited);
        Path report = Files.writeString(out.resolve("report.md"), "earlier");

        Invocation run = Invocation.of("report", file.toString());

        assertThat(run.exit()).isEqualTo(Exit.FAILED);
        assertThat(run.err()).contains("could not be drawn", "is unchanged").hasLineCount(1);
        assertThat(file).hasContent(edited);
        assertThat(report).hasContent("earlier");
    }

    @Test
    void aPlaceWithoutResultsIsLeftAsItWas() {
        assertThat(Invocation.of("report", out.toString()).err()).contains("There are no results in");
        assertThat(Invocation.of("report", out.resolve("a/results.json").toString())
                        .err())
                .contains("does not exist");
        assertThat(out).isEmptyDirectory();
    }
}
