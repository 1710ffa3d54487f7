package io.holdfast.chaos.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CellLogTest {
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    @Test
    void aFloodLeavesItsBeginningAndItsEnd() {
        CellLog log = new CellLog();

        IntStream.range(0, 200_000).forEach(number -> log.accept("line " + number));
        log.accept("x".repeat(1_000_000));

        assertThat(log.text())
                .hasSizeLessThan(500_000)
                .startsWith("line 0\n")
                .contains(" lines are left out.]")
                .endsWith("line 199999\n[A line of 1000000 characters.]\n");
    }

    @Test
    void eachCellGetsTheFailuresOfItsOwnThreads() {
        CellLog first = new CellLog();
        CellLog second = new CellLog();

        failOnAThreadOf(first, "no route");
        failOnAThreadOf(second, "no disk");

        assertThat(first.text())
                .contains("Caused by: java.io.IOException: no route")
                .doesNotContain("no disk");
        assertThat(second.text()).contains("no disk");
    }

    private static void failOnAThreadOf(CellLog log, String cause) {
        Runnable actor = () -> CellLog.report("alice failed", new IllegalStateException(new IOException(cause)));
        Runnable cell = () -> {
            log.makeCurrent();
            CompletableFuture.runAsync(actor, NEW_THREAD).join();
        };
        CompletableFuture.runAsync(cell, NEW_THREAD).join();
    }
}
