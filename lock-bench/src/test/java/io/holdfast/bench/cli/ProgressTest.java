package io.holdfast.bench.cli;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void timeLeftFollowsThePaceSoFarAndIncludesLaterWork() {
        StringWriter shown = new StringWriter();
        AtomicLong clock = new AtomicLong();
        Progress progress = new Progress(new PrintWriter(shown), clock::get, "Cells", 3, ofSeconds(30), ofSeconds(50));

        clock.set(ofSeconds(40).toNanos());
        progress.finished("first\n\033[2J");

        assertThat(shown.toString().lines())
                .containsExactly("Cells: 3 cells, about 30 s.", "[1/3, 1 min 30 s left] first [2J");
    }

    @Test
    void aLongStepThatWasGuessedLongDoesNotChangeThePace() {
        StringWriter shown = new StringWriter();
        AtomicLong clock = new AtomicLong();
        Progress progress =
                new Progress(new PrintWriter(shown), clock::get, "Work", "step", 3, ofSeconds(60), ofSeconds(0));

        clock.set(ofSeconds(50).toNanos());
        progress.finished("warm", ofSeconds(50));

        assertThat(shown.toString()).contains("[1/3, 10 s left]");
    }
}
