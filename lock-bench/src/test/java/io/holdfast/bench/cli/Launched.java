package io.holdfast.bench.cli;

import static org.awaitility.Awaitility.await;

import io.holdfast.chaos.rig.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** The command line in a process of its own, for a test to interrupt. */
final class Launched implements AutoCloseable {
    private final String folder;
    private final ChildJvm jvm;

    Launched(String words, Path out, String... more) throws IOException {
        folder = out.toString();
        List<String> arguments = new ArrayList<>(List.of(words.split(" ")));
        arguments.addAll(List.of(more));
        arguments.addAll(List.of("--out", folder));
        jvm = ChildJvm.start(Holdfast.class, List.of(), arguments, line -> {});
    }

    void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(20))
                .failFast(() -> {
                    if (jvm.exit().isDone()) {
                        throw new AssertionError("It ended by itself: " + said());
                    }
                })
                .until(condition);
    }

    String said() {
        return jvm.errorTail();
    }

    List<String> forkCommandLines() {
        return jvm.ownJvms().stream()
                .flatMap(fork -> fork.info().commandLine().stream())
                .toList();
    }

    /** Has the effect of Ctrl-C, whose own signal is ignored in a build that runs in the background. */
    void stop() {
        jvm.terminate();
    }

    /** SIGKILL. */
    void kill() {
        jvm.kill();
    }

    @Override
    public void close() {
        kill();
    }
}
