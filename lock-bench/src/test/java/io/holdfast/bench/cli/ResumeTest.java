package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.Histories;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.chaos.history.Event;
import io.holdfast.cli.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Runs that are killed for real, after their first cell. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("full")
class ResumeTest {
    private static final String BENCH =
            "bench --candidate v4 --topology single --workload alone --forks 2 --warm-up 0 --measure 200ms";
    private static final String CHAOS = "chaos --candidate jedis --scenario race,reentry --parallel 1";

    @TempDir
    Path out;

    @Test
    void aSecondRunIsKeptOutOfTheFolderUntilTheFirstIsDead() throws IOException {
        String race = "chaos --candidate jedis --scenario race";
        try (Launched first = new Launched(BENCH.replace("--forks 2", "--forks 9"), out)) {
            first.until(() -> Files.exists(out.resolve(Checkpoint.FILE)));

            Invocation second = Invocation.of(race, out);

            assertThat(second.exit()).isEqualTo(2);
            assertThat(second.err()).contains("Another run is writing to");
        }
        assertThat(Invocation.of(race, out).exit()).isZero();
    }

    @Test
    void benchmarksGoOnOnlyOnTheSameTerms() throws IOException {
        Results.Benchmarks before = killedAfterOneCell(BENCH).benchmarks();
        assertThat(before.forksLeft()).isEqualTo(1);
        Path checkpoint = out.resolve(Checkpoint.FILE);
        String kept = Files.readString(checkpoint);

        assertRefused(BENCH + " --rtt 1ms", "plans other cells", BENCH);
        Files.writeString(checkpoint, kept.replace(" cores, ", "0 cores, "));
        assertRefused(BENCH, "the machine was", "0 cores");
        Files.writeString(checkpoint, kept.replace("of redisson\":\"", "of redisson\":\"0."));
        assertRefused(BENCH, "the version of redisson was 0.");
        Files.writeString(checkpoint, kept.substring(0, kept.length() / 2));
        assertRefused(BENCH, "is damaged");
        assertThat(results().benchmarks()).isEqualTo(before);
        Files.writeString(checkpoint, kept);

        Invocation resumed = Invocation.of(BENCH + " --resume", out);

        assertThat(resumed.exit()).as(resumed.err()).isZero();
        Results.Benchmarks after = results().benchmarks();
        assertThat(after.forksLeft()).isNull();
        assertThat(after.cells().get(0).figures().forks())
                .hasSize(2)
                .startsWith(before.cells().get(0).figures().forks().get(0));
        assertThat(after.cells().get(0).figures().acquireMicros().samples())
                .isGreaterThan(before.cells().get(0).figures().acquireMicros().samples());
        assertThat(after.run().date()).isEqualTo(before.run().date());
        assertThat(after.run().resumed()).hasSize(1);
        assertThat(out.resolve("report.md")).content().contains("Interrupted, and resumed at");
        assertRefused(BENCH, "There is no interrupted run");
    }

    @Test
    void faultsGoOnWithTheCellsThatAreLeft() throws IOException {
        Results.Chaos before = killedAfterOneCell(CHAOS).chaos();
        assertThat(before.cells()).hasSize(1);
        String name = before.cells().get(0).history();
        List<Event> history = histories().read(name).orElseThrow();

        Invocation resumed = Invocation.of(CHAOS + " --resume", out);

        assertThat(resumed.exit()).as(resumed.err()).isZero();
        assertThat(results().chaos().cells())
                .hasSize(4)
                .startsWith(before.cells().get(0));
        assertThat(results().chaos().run().resumed()).hasSize(1);
        assertThat(histories().read(name)).contains(history);
        assertThat(out.resolve("histories")).doesNotExist();
        assertThat(out.resolve(Checkpoint.FILE)).doesNotExist();
    }

    @Test
    void aRunThatIsKilledInACellLeavesThatCellsEarlierHistory() throws IOException {
        String command = "chaos --candidate no-lock --scenario race";
        assertThat(Invocation.of(command, out).exit()).isZero();
        String name = results().chaos().cells().get(0).history();
        List<Event> history = histories().read(name).orElseThrow();
        Path draft = histories().drafts().resolve("race/no-lock.jsonl");

        try (Launched run = new Launched(command, out)) {
            run.until(() -> Files.exists(draft));
            run.kill();
        }

        assertThat(histories().read(name)).contains(history);
    }

    private Histories histories() throws IOException {
        return ResultsFolder.open(out).histories();
    }

    private Results killedAfterOneCell(String command) throws IOException {
        try (Launched run = new Launched(command, out)) {
            run.until(() -> Files.exists(out.resolve(ResultsFolder.RESULTS)));
            run.kill();
        }
        return results();
    }

    private void assertRefused(String command, String... words) {
        Invocation run = Invocation.of(command + " --resume", out);
        assertThat(run.exit()).as(run.err()).isEqualTo(Exit.BAD_INPUT);
        assertThat(run.err()).contains(words);
    }

    private Results results() throws IOException {
        return ResultsFolder.open(out).results();
    }
}
