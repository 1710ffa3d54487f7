package io.holdfast.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.holdfast.bench.results.ChaosRow;
import io.holdfast.bench.results.ResultsFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChaosCommandTest {

    @TempDir
    Path out;

    @Test
    void aFilteredRunHasTheControlAndStatesItsFactsAndSettingsEverywhere() throws IOException {
        Invocation run = Invocation.of("chaos --candidate v1 --scenario race", out);

        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(ResultsFolder.open(out).results().chaos().cells())
                .extracting(
                        ChaosRow::candidate,
                        ChaosRow::verdict,
                        ChaosRow::twoHolders,
                        ChaosRow::damagedData,
                        ChaosRow::settings)
                .containsExactly(
                        tuple("v1", "broken", true, true, List.of("command timeout 30 s")),
                        tuple("no-lock", "broken", true, false, List.of()));
        assertThat(run.out())
                .containsPattern("race +\\d+\\.\\d s, lost")
                .containsPattern("two holders +damaged data")
                .containsPattern("v1 +broken \\(\\*\\) +yes +yes")
                .containsPattern("no-lock +broken +yes +no")
                .containsPattern("v1 +command timeout 30 s +race");
        assertThat(out.resolve("details.md"))
                .content()
                .contains("| no-lock | broken | yes | no |", "| v1 | command timeout 30 s | race |");
        assertThat(out.resolve("report.md"))
                .content()
                .contains("No candidate qualifies")
                .doesNotContain("**no-lock");
        assertThat(out.resolve("report.html"))
                .content()
                .contains("Two holders: yes. Damaged data: no.", "defaults: command timeout 30 s.")
                .doesNotContain("There is no timeline");
        assertThat(out.toFile().list())
                .containsExactlyInAnyOrder(
                        "results.json", ".lock", "histories.zip", "report.md", "details.md", "report.html", "charts");
    }
}
