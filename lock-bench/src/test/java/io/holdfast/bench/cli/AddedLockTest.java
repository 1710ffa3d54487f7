package io.holdfast.bench.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.measure.Cell;
import io.holdfast.bench.results.BenchRow;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Run;
import io.holdfast.candidates.Candidate;
import io.holdfast.chaos.ChaosPlan;
import io.holdfast.cli.Exit;
import io.holdfast.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** {@code --add}, with jars in a folder whose name has a space. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("full")
class AddedLockTest {
    private static final String BRIEFLY = "bench --workload alone --warm-up 0 --measure 100ms";

    private static LockJars jars;

    @TempDir
    Path out;

    @BeforeAll
    static void compile(@TempDir Path temp) throws IOException {
        jars = new LockJars(temp);
    }

    @Test
    void aJarThatCannotBeUsedIsRefusedWithTheCause() throws IOException {
        Path sound = jars.of("sound.jar", "Sound");

        assertRefused("there is no such file", out.resolve("absent.jar"));
        assertRefused("it is a folder", sound.getParent());
        assertRefused("it is not a jar", Files.writeString(sound.resolveSibling("text.jar"), "<html>"));
        assertRefused("it has no META-INF/services/io.holdfast.candidates.Candidate", jars.of("bare.jar"));
        assertRefused("it is an executable jar of Spring Boot", jars.repackagedByBoot("boot.jar"));
        assertRefused("names no class", jars.of("empty.jar", ""));
        assertRefused("team.Locks$Typo", jars.of("typo.jar", "Typo"));
        assertRefused("not a subtype", jars.of("other.jar", "NoCandidate"));
        assertRefused("its id \"bad_-name\" must be", jars.of("name.jar", "Bad_Name"));
        assertRefused("\"redisson\" is taken by a built-in lock", jars.of("clash.jar", "Redisson"));
        assertRefused("\"sound\" is taken by a lock in \"sound.jar\"", sound, jars.of("copy.jar", "Sound"));
        assertRefused("threw java.lang.IllegalStateException: no licence", jars.of("made.jar", "ThrowsWhenMade"));
        assertRefused("threw java.lang.UnsupportedOperationException: to do", jars.of("ask.jar", "ThrowsWhenAsked"));
        assertRefused("built for a newer Java", jars.of("new.jar", AddedLockTest::forJava55, "Sound"));
    }

    @Test
    void aLockThatThrowsOrExitsCostsOnlyItsOwnBenchmarks() throws IOException {
        Path jar = jars.of("bench.jar", "ThrowsAtOpen", "ExitsAtAcquire", "ThrowsAtRelease", "ThrowsAtClose");

        Invocation run = run(
                BRIEFLY + " --candidate throws-at-open,exits-at-acquire,throws-at-release,throws-at-close", jar, jar);

        assertThat(run.exit()).as(run.err()).isEqualTo(Exit.FAILED);
        Map<String, BenchRow> rows =
                by(BenchRow::candidate, results().benchmarks().cells());
        assertThat(rows.get("throws-at-open").failure()).isEqualTo("planted at open");
        assertThat(rows.get("exits-at-acquire").failure()).startsWith("Its JVM ended with exit code 7.");
        assertThat(rows.get("throws-at-release").failure()).isEqualTo("planted at release");
        assertThat(rows.get("throws-at-close").figures().operationsPerSecond()).isPositive();

        assertThat(rows.get("throws-at-close").log()).isNull();
        assertThat(out.resolve(rows.get("exits-at-acquire").log())).content().contains("A line with no end");
        for (String lock : List.of("throws-at-open", "throws-at-release")) {
            assertKeptItsLog(rows.get(lock).log(), run);
        }
    }

    @Test
    void aLockThatThrowsOrExitsCostsOnlyItsOwnFaults() throws IOException {
        Path jar = jars.of("chaos.jar", "ThrowsAtOpen", "ExitsAtAcquire", "UnlinkedAtAcquire", "HangsAtClose");

        Invocation run = run("chaos --candidate v4 --scenario race --parallel 2", jar);

        assertThat(run.exit()).as(run.err()).isEqualTo(Exit.FAILED);
        assertThat(run.err())
                .contains("Every cell of throws-at-open is unknown")
                .doesNotContain("The rig failed:", "Every cell of v4");
        Map<String, ChaosRow> rows = by(ChaosRow::candidate, results().chaos().cells());
        assertThat(rows.get("throws-at-open").evidence()).contains("could not connect", "planted at open");
        assertThat(rows.get("exits-at-acquire").evidence()).isEqualTo("its JVM ended with exit code 7");
        assertThat(rows.get("unlinked-at-acquire").evidence())
                .isEqualTo("the lock threw java.lang.NoSuchMethodError: gone()");
        assertThat(rows.get("hangs-at-close").verdict()).isEqualTo("safe");
        assertThat(rows.get("v4").verdict()).isEqualTo("safe");

        assertKeptItsLog(rows.get("throws-at-open").log(), run);
        assertThat(out.resolve(rows.get("unlinked-at-acquire").log())).content().contains("gone()", "Locks$Faulty.at");
        assertThat(rows.get("v4").log()).isNull();
    }

    @Test
    void itReachesTheWorkersAndIsResumedOnlyWithTheSameBuild() throws IOException {
        String chaos = "chaos --candidate sound --scenario race,holder-crash --parallel 1";
        Path jar = jars.of("my lock.jar", "Sound", "ThrowsAtOpen");
        try (Launched first = new Launched(chaos, out, "--add", jar.toString())) {
            first.until(() -> Files.exists(out.resolve(ResultsFolder.RESULTS)));
        }
        ChaosRow before = results().chaos().cells().get(0);

        Path rebuilt = jars.of("rebuilt.jar", AddedLockTest::withAnotherClaim, "Sound");
        assertThat(run(chaos + " --resume", rebuilt).err()).contains("Cannot resume: the build of sound was");
        Invocation resumed = run(chaos + " --resume", jar);

        assertThat(resumed.exit()).as(resumed.err()).isZero();
        assertThat(results().chaos().cells())
                .startsWith(before)
                .extracting(row -> row.scenario() + " " + row.verdict())
                .containsExactly("race safe", "race broken", "holder-crash safe", "holder-crash broken");
        Run recorded = results().chaos().run();
        assertThat(recorded.argumentsToAdd("sound")).containsExactly("--add", "my lock.jar");
        assertThat(recorded.command()).contains("--add 'my lock.jar'").doesNotContain("our locks");
    }

    @Test
    void onTheUsersServerItLeavesNoKeyThoughItIgnoresThePrefixAndTellsNoPassword() throws IOException {
        try (RedisServer redis = RedisServer.start()) {
            redis.call("ACL", "SETUSER", "team", "on", ">open sesame", "~*", "+@all");
            String uri = redis.uri("team", "open sesame");
            Path jar = jars.of("shared.jar", "KeepsACounter", "TellsItsLogin");

            Invocation run = run(BRIEFLY + " --candidate keeps-a-counter,tells-its-login --redis " + uri, jar);

            Map<String, BenchRow> rows =
                    by(BenchRow::candidate, results().benchmarks().cells());
            assertThat(rows.get("tells-its-login").failure()).contains("team:***@");
            assertThat(rows.get("keeps-a-counter").figures()).as(run.err()).isNotNull();
            assertThat(run.err()).containsPattern("Keys of this run removed from \\S+: 1\\.");
            assertThat(redis.callLong("DBSIZE")).isZero();
            assertThat(run.out() + run.err() + Files.readString(out.resolve(ResultsFolder.RESULTS)))
                    .doesNotContain("sesame");
            assertThat(out.resolve(rows.get("tells-its-login").log()))
                    .content()
                    .contains("TellsItsLogin.connect")
                    .doesNotContain("sesame");
        }
    }

    @Test
    void aLibraryOnItsManifestsClassPathIsFound() throws IOException {
        Path jar = jars.thin("thin.jar", "library.jar", "Sound");
        assertRefused("team.Locks$Sound", jar);
        jars.of("library.jar");

        Invocation run = run(BRIEFLY + " --candidate sound", jar);

        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(results().benchmarks().cells().get(0).figures()).isNotNull();
    }

    @Test
    void compareRunsItBesideTheOthers() throws Exception {
        List<Candidate> added = AddedLocks.load(
                        List.of(jars.of("plan.jar", "Sound").toString()))
                .all();

        assertThat(ComparePlans.quick().with(added).cells())
                .filteredOn(cell -> added.contains(cell.candidate()))
                .map(Cell::setting)
                .extracting(setting -> setting.topology() + " " + setting.workload())
                .containsExactly(
                        "single many-names",
                        "single hot-threads",
                        "single alone",
                        "single orders",
                        "single fresh-names");
        BenchPlan full = ComparePlans.full();
        assertThat(full.with(added).limit()).isGreaterThan(full.limit());
        assertThat(full.with(List.of())).isEqualTo(full);
        ChaosPlan quick = ChaosPlan.quick();
        assertThat(quick.with(List.of())).isEqualTo(quick);
        assertThat(quick.with(added).trials())
                .filteredOn(trial -> added.contains(trial.candidate()))
                .hasSize(15);
    }

    private void assertKeptItsLog(String log, Invocation run) {
        assertThat(run.err()).contains(out.resolve(log).toString());
        assertThat(out.resolve(log))
                .content()
                .contains("A line with no end", "Locks$Faulty.at", "Caused by: java.io.IOException: the deeper cause");
    }

    private void assertRefused(String cause, Path... added) {
        for (String command : List.of("bench", "chaos", "compare")) {
            Invocation run = run(command, added);

            assertThat(run.exit()).as(run.err()).isEqualTo(Exit.BAD_INPUT);
            assertThat(run.err())
                    .contains("Cannot add", added[added.length - 1].toString(), cause)
                    .hasLineCount(1);
            assertThat(out).isEmptyDirectory();
        }
    }

    private Invocation run(String words, Path... added) {
        List<String> arguments = new ArrayList<>(List.of(words.split(" ")));
        for (Path jar : added) {
            arguments.addAll(List.of("--add", jar.toString()));
        }
        arguments.addAll(List.of("--out", out.toString()));
        return Invocation.of(arguments.toArray(String[]::new));
    }

    private Results results() throws IOException {
        return ResultsFolder.open(out).results();
    }

    private static <T> Map<String, T> by(Function<T, String> key, List<T> rows) {
        return rows.stream().collect(Collectors.toMap(key, row -> row));
    }

    private static byte[] forJava55(byte[] code) {
        code[7] = 99;
        return code;
    }

    private static byte[] withAnotherClaim(byte[] code) {
        return new String(code, ISO_8859_1).replace("As v4.", "As v5.").getBytes(ISO_8859_1);
    }
}
