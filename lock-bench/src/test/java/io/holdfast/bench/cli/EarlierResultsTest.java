package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Sample;
import io.holdfast.bench.results.SoakResults;
import io.holdfast.cli.support.BadInput;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EarlierResultsTest {
    private static final ResumeConditions CONDITIONS = new ResumeConditions("", Map.of());

    private final StringWriter said = new StringWriter();

    @TempDir
    Path out;

    private Output latest;

    @AfterEach
    void endTheLatestRun() throws IOException {
        if (latest != null) {
            latest.close();
        }
    }

    @Test
    void eachRunThatReplacesResultsKeepsThemOnceAndSaysWhere() throws IOException {
        Results first = Sample.copyTo(out).results();
        Output second = open();
        saveFaults(second, 1);
        saveFaults(second, 2);
        Results ofSecond = ResultsFolder.readResults(out);
        saveFaults(open(), 3);

        assertThat(copies()).hasSize(2);
        assertThat(ResultsFolder.readResults(copies().get(0))).isEqualTo(first);
        assertThat(ResultsFolder.readResults(copies().get(1))).isEqualTo(ofSecond);
        assertThat(said.toString())
                .contains(copies().get(0).toString(), copies().get(1).toString());
    }

    @Test
    void aRunThatReplacesNothingCopiesNothing() throws IOException {
        ResultsFolder folder = Sample.copyTo(out);
        folder.save(Results.NONE.with(folder.results().benchmarks()));
        Output output = open();

        saveFaults(output, 1);
        saveFaults(output, 2);

        assertThat(out.resolve("earlier")).doesNotExist();
        assertThat(folder.results().benchmarks()).isNotNull();
    }

    @Test
    void aHistoryIsKeptBeforeItsCellIsPlayedAgain() throws IOException {
        ResultsFolder folder = Sample.copyTo(out);
        String name = folder.results().chaos().cells().get(0).history();
        String draft = name.substring("histories/".length());
        write(out.resolve(name), "old");
        write(folder.histories().drafts().resolve(draft), "new");

        open().keepHistory(draft);

        assertThat(out.resolve(name)).hasContent("new");
        assertThat(copies().get(0).resolve(name)).hasContent("old");
    }

    @Test
    void aSoakKeepsTheOneBefore() throws IOException {
        SoakResults soak = Sample.copyTo(out).soak().orElseThrow();
        Output output = open();

        output.save(new SoakResults(1, output.run(), 1, 1, 1, 1, 0, true, soak.details()));

        assertThat(ResultsFolder.open(copies().get(0)).soak()).contains(soak);
    }

    @Test
    void anInterruptedRunNeedsNoCopyToResumeAndSurvivesAnotherRun() throws IOException {
        Output interrupted = open();
        Checkpoint.begin(interrupted, interrupted.run(), CONDITIONS).keepFaults(List.of());
        saveFaults(interrupted, 1);
        Output resumed = open();
        Checkpoint.resume(resumed, resumed.run(), CONDITIONS).keepFaults(List.of());
        saveFaults(resumed, 2);
        assertThat(out.resolve("earlier")).doesNotExist();
        String unfinished = Files.readString(out.resolve(Checkpoint.FILE));

        Output other = open();
        Checkpoint.begin(other, other.run(), CONDITIONS).keepBenchmarks(List.of());

        assertThat(copies().get(0).resolve(Checkpoint.FILE)).hasContent(unfinished);
    }

    @Test
    void aRunIsNotResumedWithOtherSettingsOfRedis() throws IOException {
        Output output = open();
        Environment plain = output.run().environment();
        Environment tuned = new Environment(
                plain.cpu(),
                plain.cores(),
                plain.memoryMiB(),
                plain.os(),
                plain.jdk(),
                plain.redis(),
                null,
                List.of("hz 50"),
                plain.libraries());
        Checkpoint.begin(output, output.run(), new ResumeConditions("", tuned.facts()))
                .keepFaults(List.of());

        assertThatThrownBy(() -> Checkpoint.resume(output, output.run(), new ResumeConditions("", plain.facts())))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("the configuration of Redis was hz 50");
    }

    private Output open() throws IOException {
        endTheLatestRun();
        PrintWriter writer = new PrintWriter(said, true);
        latest = Output.open(out, "./holdfast chaos", () -> Environment.withRedis("Redis 7"), writer, writer);
        return latest;
    }

    private static void saveFaults(Output output, int planned) throws IOException {
        output.save(results -> results.with(new Results.Chaos(output.run(), Map.of(), Map.of(), planned, List.of())));
    }

    private List<Path> copies() throws IOException {
        try (Stream<Path> folders = Files.list(out.resolve("earlier"))) {
            return folders.sorted().toList();
        }
    }

    private static void write(Path file, String content) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, content);
    }
}
