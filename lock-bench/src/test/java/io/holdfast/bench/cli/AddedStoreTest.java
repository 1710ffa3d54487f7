package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.StoreInfo;
import io.holdfast.cli.Exit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Added locks that bring a store of their own, one of which this machine lacks. */
@Tag("full")
class AddedStoreTest {
    private static final String BRIEFLY = "bench --workload alone --warm-up 0 --measure 100ms";
    private static final String LEFT_OUT =
            "Left out store-is-missing, since this machine cannot run NameServer. Buy a licence.";
    private static final StoreInfo PRESENT =
            new StoreInfo("NameServer", List.of("brings-a-store"), "1.2", "Nothing.", null);
    private static final StoreInfo MISSING =
            new StoreInfo("NameServer", List.of("store-is-missing"), null, null, LEFT_OUT);

    private static Path jar;

    @TempDir
    Path out;

    @BeforeAll
    static void compile(@TempDir Path temp) throws IOException {
        jar = new LockJars(temp).of("stores.jar", "BringsAStore", "StoreIsMissing");
    }

    @Test
    void theRigProxiesAndRestartsItsServer() throws IOException {
        Results.Chaos chaos =
                run("chaos --candidate brings-a-store,store-is-missing --scenario race,server-restart,flush")
                        .chaos();

        assertThat(chaos.cells())
                .filteredOn(cell -> !cell.candidate().equals("no-lock"))
                .extracting(cell -> cell.candidate() + " " + cell.scenario() + " " + cell.verdict())
                .containsExactly(
                        "brings-a-store race safe",
                        "brings-a-store server-restart broken",
                        "brings-a-store flush not-applicable");
        assertThat(chaos.run().stores()).containsExactly(PRESENT, MISSING);
    }

    @Test
    void itIsTimedThroughTheDelay() throws IOException {
        Results.Benchmarks benchmarks = run(BRIEFLY + " --rtt 10ms --candidate brings-a-store,store-is-missing")
                .benchmarks();

        assertThat(benchmarks.cells()).extracting(BenchRow::candidate).containsExactly("brings-a-store");
        assertThat(benchmarks.cells().get(0).figures().acquireMicros().p50()).isGreaterThan(10_000);
        assertThat(benchmarks.run().stores()).containsExactly(PRESENT, MISSING);
    }

    @Test
    void aRunWhoseOnlyStoreIsMissingIsNoFailure() throws IOException {
        assertThat(run(BRIEFLY + " --candidate store-is-missing").benchmarks().cells())
                .isEmpty();
    }

    @Test
    void aStoreThatDoesNotStartIsNotBlamedOnTheRig(@TempDir Path temp) throws IOException {
        Path ending = new LockJars(temp).of("ending.jar", "StoreEndsAtOnce");

        invoke("chaos --scenario race --candidate store-ends-at-once", ending);

        assertThat(ResultsFolder.open(out).results().chaos().cells())
                .filteredOn(cell -> !cell.candidate().equals("no-lock"))
                .singleElement()
                .satisfies(cell -> {
                    assertThat(cell.evidence()).contains("NameServer did not start");
                    assertThat(out.resolve(cell.log())).content().contains("No such setting.");
                });
    }

    @Test
    void aLockThatGoesAroundTheDelayGetsNoFigures(@TempDir Path temp) throws IOException {
        Path bypassing = new LockJars(temp).of("bypass.jar", "IgnoresItsServers");

        Invocation run = invoke(BRIEFLY + " --rtt 10ms --candidate ignores-its-servers", bypassing);

        assertThat(run.exit()).isEqualTo(Exit.FAILED);
        assertThat(run.err()).contains("No request passed the proxy");
    }

    private Invocation invoke(String words, Path added) {
        List<String> arguments = new ArrayList<>(List.of(words.split(" ")));
        arguments.addAll(List.of("--add", added.toString(), "--out", out.toString()));
        return Invocation.of(arguments.toArray(String[]::new));
    }

    private Results run(String words) throws IOException {
        Invocation run = invoke(words, jar);

        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(run.out() + run.err()).containsOnlyOnce(LEFT_OUT);
        return ResultsFolder.open(out).results();
    }
}
