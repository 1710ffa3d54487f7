package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.bench.results.ResultsFolder;
import io.holdfast.bench.results.SoakResults;
import io.holdfast.cli.Exit;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SoakCommandTest {
    @TempDir
    Path out;

    @Test
    @Tag("full")
    void aCleanSoakLeavesItsTotalsAndNoHistory() throws IOException {
        Invocation run = Invocation.of("soak --seed 3 --minutes 2s --candidate jedis --topology single", out);

        assertThat(run.exit()).as(run.out() + run.err()).isEqualTo(Exit.OK);
        assertThat(run.out()).contains("seed 3 passed");
        SoakResults soak = ResultsFolder.open(out).soak().orElseThrow();
        assertThat(soak.seed()).isEqualTo(3);
        assertThat(soak.faults()).isPositive();
        assertThat(soak.acquisitions())
                .isPositive()
                .isEqualTo(soak.details().at("/acquisitions/single/jedis").asLong());
        assertThat(out.toFile().list())
                .containsExactlyInAnyOrder("soak.json", "report.md", "details.md", "report.html", ".lock");
        assertThat(out.resolve("report.md")).content().contains("Random faults", "passed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --seed abc | for --seed
            --seed 99999999999999999999 | for --seed
            --minutes 0 | for --minutes
            --minutes soon | for --minutes
            --recovery-grace 1ms | for --recovery-grace
            --recovery-grace 1h | for --recovery-grace
            --candidate redisson | Choose from: jedis, lettuce, redisson-adapter.
            --topology ring | Unknown --topology
            """)
    void badInputIsNamedBeforeAnythingIsWritten(String arguments, String message) {
        Invocation run = Invocation.of("soak " + arguments, out.resolve("new"));

        assertThat(run.exit()).isEqualTo(Exit.BAD_INPUT);
        assertThat(run.err()).contains(message);
        assertThat(out).isEmptyDirectory();
    }
}
