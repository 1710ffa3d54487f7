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

    Launched(String words, Path out) throws IOException {
        folder = out.toString();
        List<String> arguments = new ArrayList<>(List.of(words.split(" ")));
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

    /** SIGKILL. */
    void kill() {
        jvm.kill();
    }

    @Override
    public void close() {
        kill();
    }
}
