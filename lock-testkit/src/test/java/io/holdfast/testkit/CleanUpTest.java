package io.holdfast.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.testkit.internal.Poll;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Execution(ExecutionMode.CONCURRENT)
class CleanUpTest {
    /** As a terminal would: a process group of its own, and Ctrl-C heeded even if this build runs in the background. */
    private static final String AS_FOREGROUND_JOB = "$SIG{INT} = 'DEFAULT'; setpgrp; exec @ARGV";

    @TempDir
    Path temp;

    @ParameterizedTest(name = "SIG{0} to the {1}")
    @CsvSource({"INT, group", "INT, JVM", "TERM, JVM", "KILL, JVM"})
    void nothingOutlivesTheJvm(String signal, String target) throws Exception {
        Process jvm = startCarelessJvm();
        try {
            assertThat(jvm.inputReader(UTF_8).readLine()).isEqualTo("ready");
            List<ProcessHandle> children = jvm.descendants().toList();
            assertThat(children).filteredOn(CleanUpTest::runs).hasSizeGreaterThanOrEqualTo(3);
            assertThat(temp.toFile().list((in, name) -> name.startsWith("holdfast-")))
                    .hasSize(3);

            String whom = (target.equals("group") ? "-" : "") + jvm.pid();
            new ProcessBuilder("/bin/sh", "-c", "kill -s \"$0\" -- \"$1\"", signal, whom)
                    .start()
                    .waitFor();

            await().atMost(Poll.PATIENCE).untilAsserted(() -> {
                assertThat(jvm.isAlive()).isFalse();
                assertThat(children).noneMatch(CleanUpTest::runs);
                assertThat(temp).isDirectoryNotContaining("glob:**/holdfast-*");
            });
        } finally {
            jvm.destroyForcibly();
        }
    }

    private Process startCarelessJvm() throws IOException {
        return new ProcessBuilder(
                        "perl",
                        "-e",
                        AS_FOREGROUND_JOB,
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temp,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Careless.class.getName())
                .redirectError(Redirect.INHERIT)
                .start();
    }

    /** A zombie counts as alive until init collects it, which in a container may be never; it has no command. */
    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }

    /** Leaves one server running, one frozen and one killed, and closes none. */
    static final class Careless {
        public static void main(String[] arguments) throws IOException {
            RedisServer.start();
            RedisServer.start().freeze();
            RedisServer.start().kill();
            System.out.println("ready");
            System.in.read();
        }
    }
}
