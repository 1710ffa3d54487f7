package io.holdfast.bench.cli;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.cli.RedisConfFile.Directive;
import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.Environment;
import io.holdfast.bench.results.Results;
import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.Sample;
import io.holdfast.chaos.rig.ChildJvm;
import io.holdfast.cli.Exit;
import io.holdfast.testkit.Deployment;
import io.holdfast.testkit.Layout;
import io.holdfast.testkit.RedisServer;
import io.holdfast.testkit.internal.SharedRedisConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Isolated("The settings reach every deployment of the JVM.")
class RedisConfTest {
    @TempDir
    Path folder;

    @AfterEach
    void forgetSettings() {
        SharedRedisConfig.set(List.of());
    }

    @Test
    void aFileIsReadHoweverItWasSaved() throws IOException {
        String typed =
                "\uFEFFAppendOnly\t\"yes\"  # since May\r\n\r\n  # a note\r\nsave ''\r\nmaxmemory\u00A0“1gb”\r\nrequirepass \"a b\r\n";

        for (byte[] saved : List.of(typed.getBytes(UTF_8), typed.getBytes(UTF_16LE))) {
            assertThat(RedisConfFile.read(Files.write(folder.resolve("redis.conf"), saved))
                            .directives())
                    .filteredOn(Directive::isApplied)
                    .extracting(Directive::toLine)
                    .containsExactly("appendonly yes", "save \"\"", "maxmemory 1gb");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "appendfsync sometimes|appendfsync sometimes",
                "maxmemory|must give maxmemory a value",
                "hz \"10\\nport 1\"|must give hz a value",
                "s3cret|Line 1 of",
                "dear diary|has no setting that Redis knows"
            })
    void aBadFileIsRefusedWithItsCause(String content, String cause) throws IOException {
        Invocation run = run("chaos", content);

        assertThat(run.exit()).isEqualTo(Exit.BAD_INPUT);
        assertThat(run.err()).contains(cause).doesNotContain("s3cret");
        assertThat(out()).doesNotExist();
    }

    @Test
    void aPartIsNotMeasuredAmongCellsWithOtherSettings() throws IOException {
        Sample.copyTo(Files.createDirectory(out()));

        Invocation run = run("compare --part alone", "appendonly yes");

        assertThat(run.exit()).isEqualTo(Exit.BAD_INPUT);
        assertThat(run.err()).contains("other settings of Redis");
    }

    @Test
    void aChildJvmsServersGetTheSettingsThatTheirLayoutCanBear() throws IOException {
        SharedRedisConfig.set(List.of("hz 37", "save \"\"", "min-replicas-to-write 1"));
        List<String> said = new CopyOnWriteArrayList<>();

        try (ChildJvm child = ChildJvm.start(Child.class, List.of(), List.of(), said::add)) {
            child.exit().join();
            assertThat(said).as(child.errorTail()).containsExactly("37 OK");
        }
    }

    @Test
    @Tag("full")
    void aProductionFileDecidesWhatARestartKeepsAndNothingElse() throws IOException {
        Results earlier = Sample.copyTo(Files.createDirectory(out())).results();
        Path elsewhere = Files.createDirectory(folder.resolve("elsewhere"));
        String production = """
                bind 127.0.0.2
                port 0
                daemonize yes
                dir %1$s
                logfile %1$s/redis.log
                pidfile %1$s/redis.pid
                include %1$s/more.conf
                requirepass s3cret
                user app on >s3cret ~* +@all
                rename-command CONFIG s3cret
                cluster-enabled yes
                apendfsync no
                appendonly yes
                appendfsync always
                maxmemory 64mb
                databases 16
                """.formatted(elsewhere);

        Invocation run = run("chaos --candidate redisson --scenario server-restart,snapshot-restart", production);

        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(run.err().lines().filter(line -> line.startsWith("Ignored")))
                .singleElement()
                .asString()
                .contains("bind, port, daemonize", "include (add", "apendfsync (unknown");
        Results results = ResultsFolder.readResults(out());
        assertThat(results.chaos().cells())
                .filteredOn(cell -> cell.candidate().equals("redisson"))
                .extracting(cell -> cell.verdict() + ", " + cell.cost().holder() + ", " + cell.disk())
                .containsExactly("safe, kept, " + Environment.SYNCED, "broken, lost, null");
        assertThat(results.chaos().cells()).extracting(ChaosRow::rigFailed).containsOnly(false);
        assertThat(results.chaos().run().environment().redisSettings())
                .containsExactly(
                        "appendfsync always", "appendonly yes", "maxmemory 67108864", "save 3600 1 300 100 60 10000");
        assertThat(results.benchmarks()).as("benchmarks with other settings").isNull();
        assertThat(ResultsFolder.readResults(
                        out().resolve("earlier").toFile().listFiles()[0].toPath()))
                .isEqualTo(earlier);
        assertThat(run.out() + run.err() + Files.readString(out().resolve("results.json")))
                .doesNotContain("s3cret");
        assertThat(out().resolve("results.json")).content().doesNotContain(folder.toString());
        assertThat(elsewhere).isEmptyDirectory();
    }

    private Invocation run(String command, String conf) throws IOException {
        return Invocation.of(command + " --redis-conf " + Files.writeString(folder.resolve("redis.conf"), conf), out());
    }

    private Path out() {
        return folder.resolve("out");
    }

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            try (Deployment servers = Deployment.start(Layout.SINGLE)) {
                RedisServer master = servers.master();
                System.out.println(master.config("hz").orElseThrow() + " " + master.call("SET", "a", "b"));
            }
        }
    }
}
